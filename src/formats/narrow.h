/* Numbers put into another type, where that changes none of them. */
#pragma once

#include "formats/shape.h"

/* Stores `value` as `type`, which is not bits. Returns whether what it has stored equals `value`. */
gboolean narrow_exactly(double value, ElementType type, void *into);
