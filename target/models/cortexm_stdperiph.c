/* NVIC_Init of ST's standard peripheral library. Once it is inlined, its argument is often constant. */
#include <irqcheck_model.h>

struct request { u8 line, preempt, sub; enum { OFF, ON } command; };

void NVIC_Init(const struct request *r)
{
    u8 *enable = (u8 *)LINES + r->line / 8, bit = 1 << r->line % 8;
    if (r->command == OFF) {
        __irq_mask(enable, 1, bit, 0);
        return;
    }
    /* Until the program chooses a grouping, the library shifts both priorities away. */
    u8 group = BYTE(0xE000ED0D) & 7, sub_bits = (group - 3) & 7;
    BYTE(0xE000E400 + r->line) = (group >= 3) * (r->preempt << sub_bits | (r->sub & ((1 << sub_bits) - 1))) << 4;
    __irq_unmask(enable, 1, bit, 0xFF);
}
