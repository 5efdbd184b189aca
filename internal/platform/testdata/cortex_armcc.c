//! target = "cortex-m3"
//! define = ["__CC_ARM"]
#include "cortex.h"
#define __LDREXB(p) ((uint8_t)__ldrex(p))

#define __packed __attribute__((__packed__))
typedef __packed struct { uint8_t tag; uint32_t word; } record;
_Static_assert(sizeof(record) == 5, "the keyword packs");

static volatile uint8_t bytes[2] = {1, 2};
void TIM_IRQHandler(void) { HIT(0); }

int main(void)
{
    assert(__LDREXB(&bytes[0]) == 1 && !__strex(7, &bytes[0]) && bytes[0] == 7 && bytes[1] == 2);
    NVIC_EnableIRQ(TIM_IRQn);
    uint32_t state = __get_interrupt_state();
    __disable_interrupt();
    PROBE(0);
    __set_interrupt_state(state);
    PROBE(0); /* want assertion */
}
