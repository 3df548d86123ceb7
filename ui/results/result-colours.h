/* The Results page sets two things against each other in these colours, which stay apart for colour-blind eyes. */
#pragma once

#include <gdk/gdk.h>

#define RESULT_BLUE ((GdkRGBA){0.208F, 0.588F, 0.863F, 1})
#define RESULT_ORANGE ((GdkRGBA){0.890F, 0.420F, 0.063F, 1})
