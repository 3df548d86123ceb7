/* The environment through which a launcher names its layers. */
#pragma once

/* The loader's own list, with colons between. The last layer is called first. */
#define LAYERS_VARIABLE "OPENCL_LAYERS"
/* A copy of that list, which some loaders cut short once they have read it. */
#define WHOLE_LAYERS_VARIABLE "RIFFLE_LAYERS"
