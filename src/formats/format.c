/* The one table of formats, and which of them a file has. */
#include "formats/reader.h"

static const Format formats[] = {
    {{"npy", "A NumPy array"}, npy_read, npy_has_magic},
};

const Choices format_choices = CHOICES("format", formats);

gboolean format_read(Reading *reading, Part *part, GError **error) {
  reading->format = &formats[0];
  part->format = reading->format->choice.name;
  return reading->format->read(reading, part, error);
}
