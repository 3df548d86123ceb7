/* Moves one transfer through a ring, a slot at a time, so that the threads' copying and the link's overlap. */
#include "cure/layer/stage/ring-private.h"

/* A transfer is cut into at least this many pieces. The first piece's copy and the last one's crossing overlap nothing.
 */
#define MIN_PIECES 4
/* The threads may be at work on this many slots, and the link on the rest. */
#define COPIES_AHEAD (RING_SLOTS / 2)

typedef struct {
  Ring *ring;
  const RowTransfer *rows;
  size_t rows_per_piece, count;
  cl_event crossings[RING_SLOTS];
  guint64 copies[RING_SLOTS];
} Pieces;

static RowTransfer piece_in_slot(const Pieces *pieces, size_t index) {
  size_t first = index * pieces->rows_per_piece;
  return rows_packed_at(pieces->rows, first, MIN(pieces->rows_per_piece, pieces->rows->rows - first),
                        pieces->ring->slots + index % RING_SLOTS * settings.slot);
}

static void start_copy(Pieces *pieces, size_t index) {
  const RowTransfer *rows = pieces->rows;
  RowTransfer piece = piece_in_slot(pieces, index);
  char *host = rows->host + index * pieces->rows_per_piece * rows->host_pitch;
  RowCopy copy = {.to = rows->is_write ? piece.host : host,
                  .from = rows->is_write ? host : piece.host,
                  .to_pitch = rows->is_write ? piece.host_pitch : rows->host_pitch,
                  .from_pitch = rows->is_write ? rows->host_pitch : piece.host_pitch,
                  .row_bytes = rows->row_bytes,
                  .rows = piece.rows,
                  .is_upload = rows->is_write};
  pieces->copies[index % RING_SLOTS] = copiers_start(pieces->ring->copiers, &copy);
}

static void await_copy(Pieces *pieces, size_t index) {
  copiers_wait(pieces->ring->copiers, pieces->copies[index % RING_SLOTS]);
}

static cl_int start_crossing(Pieces *pieces, size_t index) {
  RowTransfer piece = piece_in_slot(pieces, index);
  cl_int status = rows_enqueue(&piece, pieces->ring->queue, 0, NULL, &pieces->crossings[index % RING_SLOTS]);
  return status == CL_SUCCESS ? next.clFlush(pieces->ring->queue) : status;
}

static cl_int await_crossing(Pieces *pieces, size_t index) {
  cl_event *crossing = &pieces->crossings[index % RING_SLOTS];
  if (!*crossing)
    return CL_SUCCESS;
  cl_int status = next.clWaitForEvents(1, crossing);
  next.clReleaseEvent(*crossing);
  *crossing = NULL;
  return status;
}

static cl_int upload(Pieces *pieces) {
  cl_int status = CL_SUCCESS;
  size_t copied = 0;
  for (size_t sent = 0; sent < pieces->count && status == CL_SUCCESS; sent++) {
    for (; copied < MIN(sent + COPIES_AHEAD, pieces->count); copied++) {
      status = await_crossing(pieces, copied);
      if (status != CL_SUCCESS)
        return status;
      start_copy(pieces, copied);
    }
    await_copy(pieces, sent);
    status = start_crossing(pieces, sent);
  }
  for (size_t i = 0; i < RING_SLOTS && status == CL_SUCCESS; i++)
    status = await_crossing(pieces, pieces->count + i);
  return status;
}

static cl_int download(Pieces *pieces) {
  size_t asked = 0;
  for (size_t received = 0; received < pieces->count; received++) {
    for (; asked < MIN(received + RING_SLOTS - COPIES_AHEAD, pieces->count); asked++) {
      if (asked >= RING_SLOTS)
        await_copy(pieces, asked - RING_SLOTS);
      cl_int status = start_crossing(pieces, asked);
      if (status != CL_SUCCESS)
        return status;
    }
    cl_int status = await_crossing(pieces, received);
    if (status != CL_SUCCESS)
      return status;
    start_copy(pieces, received);
  }
  return CL_SUCCESS;
}

static cl_int move_in_pieces(Ring *ring, const RowTransfer *rows) {
  Pieces pieces = {.ring = ring, .rows = rows};
  pieces.rows_per_piece = MIN(settings.slot / rows->row_bytes, (rows->rows + MIN_PIECES - 1) / MIN_PIECES);
  pieces.count = (rows->rows + pieces.rows_per_piece - 1) / pieces.rows_per_piece;
  cl_int status = rows->is_write ? upload(&pieces) : download(&pieces);
  copiers_wait_for_all(ring->copiers);
  for (size_t i = 0; i < RING_SLOTS; i++) {
    if (pieces.crossings[i])
      next.clReleaseEvent(pieces.crossings[i]);
  }
  return status;
}

/* The queue is in order, so this comes after any piece that is still on its way. */
static RingOutcome move_whole(Ring *ring, const RowTransfer *rows) {
  cl_event done = NULL;
  RingOutcome outcome = {.status = rows_enqueue(rows, ring->queue, 0, NULL, &done)};
  if (outcome.status == CL_SUCCESS) {
    outcome.status = next.clWaitForEvents(1, &done);
    next.clReleaseEvent(done);
  }
  if (outcome.status != CL_SUCCESS)
    outcome.may_be_running = queue_finish(ring->queue) != CL_SUCCESS;
  if (outcome.may_be_running)
    ring_note_broken(ring);
  return outcome;
}

RingOutcome ring_transfer(Ring *ring, const RowTransfer *rows) {
  RingOutcome outcome = {.status = CL_SUCCESS};
  pthread_mutex_lock(&ring->turn);
  if (!ring_is_broken(ring) && move_in_pieces(ring, rows) == CL_SUCCESS) {
    tally_count(CURE_STAGE, rows_bytes(rows));
  } else {
    tally_aside(CURE_STAGE, ASIDE_FAILED_CALL);
    outcome = move_whole(ring, rows);
  }
  pthread_mutex_unlock(&ring->turn);
  return outcome;
}
