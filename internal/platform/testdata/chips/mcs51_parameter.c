//! target = "mcs51"
//! irqs-at-start = "on"
//? scale_PARM_2
/* All parameters but the first are at fixed addresses. */
#if FIXED
#define REENTRANT __reentrant
#else
#define REENTRANT
#endif
volatile char first, second;
static char half(char x) { return x >> 1; }
char scale(char x, char offset) REENTRANT { return half(x) + offset; }
void tick(void) __interrupt(1) { first = scale(4, 1); }
void main(void) { second = scale(8, 2); }
