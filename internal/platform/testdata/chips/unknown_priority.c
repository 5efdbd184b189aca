//! target = "cortex-m4"
//? n
/* A priority that the program sets for some line may be that of a handler whose line is not known. */
#include "part.h"
volatile int n;
void FIRST_IRQHandler(void) { n++; }
void SECOND_IRQHandler(void) { n++; }
int main(void)
{
    if (!FIXED)
        NVIC_SetPriority(20, 3);
    for (;;) {}
}
