/* This process's part of the file of digests. */
#pragma once

#include "capture/layer/hash.h"
#include "cure/digests.h"

gboolean log_start(const char *path);
/* Returns the digest's place in the file, which stays mapped, or NULL if there is no room. Its hash is unknown. */
Digest *log_add(DigestCall call, guint64 origin, guint64 bytes);
/* Gives the digest the hash of this memory, and notes how long that took. */
void log_hash(Digest *digest, const HostBox *box);
void log_note_unseen(UnseenRoute route);
/* In a forked child. */
void log_forget(void);
