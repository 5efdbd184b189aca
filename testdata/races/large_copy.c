// A struct this large is copied in a loop, and memcpy goes byte by byte.
//! target = "cortex-m3"
//! irqs-at-start = "on"
#include <string.h>

struct log { long long time; char text[300]; } assigned, copied, guarded, mine;

void SysTick_Handler(void)
{
    assigned.time = -1; //@ HA
    copied.time = -1; //@ HC
    guarded.time = -1;
}

int main(void)
{
    mine = assigned; //@ A
    memcpy(&mine, &copied, sizeof mine); //@ C
    __disable_irq();
    mine = guarded;
}

//= confirmed multi-variable A HA HA A
//= confirmed multi-variable C HC HC C
