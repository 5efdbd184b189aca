//! target = "cortex-m0plus"
#include "probe.h"
static long section, timer[8];

static void on_uart(void) { HIT(1); }
static void on_pin(unsigned pin, unsigned events) { assert(pin == 1); HIT(2); }
static _Bool on_timer(void *which) { assert(which == timer); HIT(3); return 1; }

int main(void)
{
    irq_set_exclusive_handler(20, on_uart);
    PROBE(1);
    irq_set_enabled(20, 1);
    unsigned saved = save_and_disable_interrupts();
    critical_section_enter_blocking(&section);
    critical_section_exit(&section);
    PROBE(1);
    restore_interrupts(saved);
    PROBE(1); /* want assertion */
    irq_set_enabled(20, 0);
    gpio_set_irq_enabled_with_callback(1, 1, 1, on_pin);
    PROBE(2); /* want assertion */
    gpio_set_irq_enabled(1, 1, 0);
    PROBE(2);
    add_repeating_timer_ms(5, on_timer, 0, timer);
    PROBE(3); /* want assertion */
    cancel_repeating_timer(timer);
    PROBE(3);
}
