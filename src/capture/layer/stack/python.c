#include "capture/layer/stack/python.h"

#include "capture/layer/intern.h"

#include <dlfcn.h>
#include <string.h>

/* CPython's functions for frames allocate, so the layer reads its structures. These are their offsets on a 64-bit
 * processor, from the headers of each version. They stay the same in all of a version's releases. */
#define OBJECT_TYPE 8
#define STRING_LENGTH 16
#define STRING_STATE 32
#define INSTRUCTION_BYTES 2
/* Owners from this one on mark frames that the interpreter adds for itself. */
#define FIRST_INTERNAL_OWNER 3
/* Since 3.14, a frame keeps flags in these bits of its pointer to the code. */
#define REFERENCE_FLAGS 3

typedef struct {
  const char *version;
  struct {
    guint frame;
    gboolean has_cframe; /* `frame` leads to a _PyCFrame, which has the frame at `frame_in_cframe` */
    guint frame_in_cframe;
  } thread;
  struct {
    guint previous, code, instruction;
    guint index_unit; /* in bytes, where `instruction` is an int; 0 where it is a pointer */
    guint owner;      /* 0 where there is none */
  } frame;
  struct {
    guint file, name, instructions;
  } code;
  struct {
    guint ascii, other; /* where the characters begin */
  } string;
} PythonLayout;

static const PythonLayout layouts[] = {
    {.version = "3.9.",
     .thread = {.frame = 24},
     .frame = {.previous = 24, .code = 32, .instruction = 104, .index_unit = 1},
     .code = {.file = 104, .name = 112},
     .string = {.ascii = 48, .other = 72}},
    {.version = "3.10.",
     .thread = {.frame = 24},
     .frame = {.previous = 24, .code = 32, .instruction = 96, .index_unit = INSTRUCTION_BYTES},
     .code = {.file = 104, .name = 112},
     .string = {.ascii = 48, .other = 72}},
    {.version = "3.11.",
     .thread = {.frame = 56, .has_cframe = TRUE, .frame_in_cframe = 8},
     .frame = {.previous = 48, .code = 32, .instruction = 56, .owner = 69},
     .code = {.file = 112, .name = 128, .instructions = 184},
     .string = {.ascii = 48, .other = 72}},
    {.version = "3.12.",
     .thread = {.frame = 56, .has_cframe = TRUE, .frame_in_cframe = 0},
     .frame = {.previous = 8, .code = 0, .instruction = 56, .owner = 70},
     .code = {.file = 112, .name = 128, .instructions = 192},
     .string = {.ascii = 40, .other = 56}},
    {.version = "3.13.",
     .thread = {.frame = 72},
     .frame = {.previous = 8, .code = 0, .instruction = 56, .owner = 70},
     .code = {.file = 112, .name = 128, .instructions = 200},
     .string = {.ascii = 40, .other = 56}},
    {.version = "3.14.",
     .thread = {.frame = 72},
     .frame = {.previous = 8, .code = 0, .instruction = 56, .owner = 74},
     .code = {.file = 112, .name = 128, .instructions = 208},
     .string = {.ascii = 40, .other = 56}},
};

typedef struct {
  guint32 interned : 2, character_bytes : 3, is_compact : 1, is_ascii : 1;
} StringState;

static struct {
  const PythonLayout *layout; /* NULL without an interpreter that is known */
  int (*is_initialized)(void);
  const char *(*get_thread_state)(void);
  int (*find_line)(const char *code, int byte_offset);
  const char *code_type;
} python;

static const char *follow(const char *object, guint offset) {
  const char *pointer;
  memcpy(&pointer, object + offset, sizeof pointer);
  return pointer;
}

static const PythonLayout *find_layout(const char *version) {
  for (gsize i = 0; i < G_N_ELEMENTS(layouts); i++) {
    gsize length = strlen(layouts[i].version);
    if (strncmp(version, layouts[i].version, length) != 0)
      continue;
    /* A letter follows the number of an alpha or a beta, whose structures may differ. */
    char after_number = version[length + strspn(version + length, "0123456789")];
    return after_number == 'a' || after_number == 'b' ? NULL : &layouts[i];
  }
  return NULL;
}

void python_start(void) {
  const char *(*get_version)(void) = dlsym(RTLD_DEFAULT, "Py_GetVersion");
  python.is_initialized = dlsym(RTLD_DEFAULT, "Py_IsInitialized");
  python.get_thread_state = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
  python.find_line = dlsym(RTLD_DEFAULT, "PyCode_Addr2Line");
  python.code_type = dlsym(RTLD_DEFAULT, "PyCode_Type");
  /* The program must not find an error that it did not cause. */
  dlerror();
  if (sizeof(void *) != 8 || !get_version || !python.is_initialized || !python.get_thread_state || !python.find_line ||
      !python.code_type)
    return;
  /* Builds without the GIL, and some for debugging, have a longer header on each object. In the usual one, a type's
   * type is at OBJECT_TYPE. */
  if (follow(python.code_type, OBJECT_TYPE) == dlsym(RTLD_DEFAULT, "PyType_Type"))
    python.layout = find_layout(get_version());
}

static const char *get_innermost_frame(void) {
  const PythonLayout *layout = python.layout;
  const char *thread = layout && python.is_initialized() ? python.get_thread_state() : NULL;
  const char *frame = thread ? follow(thread, layout->thread.frame) : NULL;
  return frame && layout->thread.has_cframe ? follow(frame, layout->thread.frame_in_cframe) : frame;
}

gboolean python_is_calling(void) {
  return get_innermost_frame() != NULL;
}

guintptr python_get_address(void) {
  return (guintptr)python.find_line;
}

/* Returns how many bytes it wrote, which is at most 4. */
static guint write_utf8(guint32 character, char *out) {
  /* Python keeps the bytes of a file's name that are not UTF-8 as these surrogates. */
  if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
    *out = (char)character;
    return 1;
  }
  static const guint8 first_byte_marks[] = {[2] = 0xc0, [3] = 0xe0, [4] = 0xf0};
  guint bytes = 2 + (character >= 0x800) + (character >= 0x10000);
  for (guint i = bytes - 1; i > 0; i--, character >>= 6)
    out[i] = (char)(0x80 | (character & 0x3f));
  out[0] = (char)(first_byte_marks[bytes] | character);
  return bytes;
}

static guint32 read_character(const void *characters, guint character_bytes, gsize index) {
  if (character_bytes == 1)
    return ((const guint8 *)characters)[index];
  return character_bytes == 2 ? ((const guint16 *)characters)[index] : ((const guint32 *)characters)[index];
}

static guint32 intern_string(const char *string) {
  const StringState *state = (const StringState *)(string + STRING_STATE);
  if (!state->is_compact)
    return 0;
  if (state->is_ascii)
    return intern_text(string + python.layout->string.ascii);
  char text[WIRE_LONGEST_TEXT];
  gsize length = *(const gsize *)(string + STRING_LENGTH);
  gsize used = 0;
  for (gsize i = 0; i < length && used + 4 < sizeof text; i++)
    used += write_utf8(read_character(string + python.layout->string.other, state->character_bytes, i), text + used);
  return intern(WIRE_TEXT, text, used);
}

/* NULL for a frame that the interpreter added for itself. */
static const char *get_code(const char *frame) {
  const PythonLayout *layout = python.layout;
  if (layout->frame.owner && frame[layout->frame.owner] >= FIRST_INTERNAL_OWNER)
    return NULL;
  const char *code = follow(frame, layout->frame.code);
  code -= (guintptr)code & REFERENCE_FLAGS;
  return code && follow(code, OBJECT_TYPE) == python.code_type ? code : NULL;
}

static int get_line(const char *frame, const char *code) {
  const PythonLayout *layout = python.layout;
  if (layout->frame.index_unit)
    return python.find_line(code, *(const int *)(frame + layout->frame.instruction) * (int)layout->frame.index_unit);
  return python.find_line(code, (int)(follow(frame, layout->frame.instruction) - (code + layout->code.instructions)));
}

guint python_copy_frames(WireFrame *frames, guint most) {
  const PythonLayout *layout = python.layout;
  guint count = 0;
  for (const char *frame = get_innermost_frame(); frame && count < most;
       frame = follow(frame, layout->frame.previous)) {
    const char *code = get_code(frame);
    int line = code ? get_line(frame, code) : 0;
    if (line > 0)
      frames[count++] = (WireFrame){.function = intern_string(follow(code, layout->code.name)),
                                    .file = intern_string(follow(code, layout->code.file)),
                                    .line = line};
  }
  return count;
}
