/* CMSIS 6 includes this header, and needs nothing from it on cores without the DSP extension. */
#include <stdint.h>
