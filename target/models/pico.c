/* The interrupts, locks and timers of the Raspberry Pi Pico SDK, on one core. */
#include <irqcheck_kernel.h>

enum { DEFAULT_PRIORITY = 0x80, ALARM_LINE = 3, GPIO_LINE = PICO_RP2350 ? 21 : 13, PINS = PICO_RP2350 ? 48 : 30 };

#define SHARE(handler, line) __irq_install_shared(line, handler, 0)

#ifdef __thumb__
#define PRIORITY_OF(line) BYTE(0xE000E400 + (line))
#define FOUR_LINES(n) (((u32 *)0xE000E400)[n] = DEFAULT_PRIORITY * 0x01010101u)
#define SIXTEEN_LINES(n) (FOUR_LINES(4 * n), FOUR_LINES(4 * n + 1), FOUR_LINES(4 * n + 2), FOUR_LINES(4 * n + 3))

__attribute__((constructor(1))) static void set_default_priorities(void)
{
    SIXTEEN_LINES(0), SIXTEEN_LINES(1);
    if (PICO_RP2350)
        SIXTEEN_LINES(2), FOUR_LINES(12);
}

void irq_set_enabled(unsigned line, _Bool enabled) { enabled ? (NVIC_ClearPendingIRQ(line), NVIC_EnableIRQ(line)) : NVIC_DisableIRQ(line); }
u8 irq_is_enabled(unsigned line) { return NVIC_GetEnableIRQ(line); }
void irq_set_priority(unsigned line, u8 priority) { PRIORITY_OF(line) = priority; }
unsigned irq_get_priority(unsigned line) { return PRIORITY_OF(line); }
void irq_set_pending(unsigned line) { NVIC_SetPendingIRQ(line); }
void irq_clear(unsigned line) { NVIC_ClearPendingIRQ(line); }
#else
#define irq_set_enabled(line, enabled)
#endif

void irq_set_exclusive_handler(unsigned line, void *handler) { __irq_install(line, handler, 0); }
void irq_add_shared_handler(unsigned line, void *handler) { SHARE(handler, line); }
void irq_remove_handler(void) {}
void multicore_launch_core1(void) { NOT_MODELLED("code on the second core"); }

u32 save_and_disable_interrupts(void) { return save_and_mask(); }
void restore_interrupts(u8 saved) { RESTORE(saved); }
void restore_interrupts_from_disabled(u8 saved) { RESTORE(saved); }
u32 spin_lock_blocking(void *lock) { return save_and_mask(); }
void spin_unlock(void *lock, u8 saved) { RESTORE(saved); }
void critical_section_init(void) {}
void critical_section_init_with_lock_num(void) {}
void critical_section_deinit(void) {}
void critical_section_enter_blocking(void *section) { enter_critical(); }
void critical_section_exit(void *section) { leave_critical(); }

static void (*gpio_callback)(unsigned pin, u32 events);
static u8 gpio_events[PINS];

static void gpio_default_irq_handler(void)
{
    u8 pin = __irq_input(), events = pin < PINS ? gpio_events[pin] & __irq_input() : 0;
    if (events && gpio_callback)
        gpio_callback(pin, events);
}

void gpio_set_irq_enabled(unsigned pin, u8 events, _Bool enabled) { __irq_set_bits(gpio_events + pin, 1, events, -enabled); }
void gpio_acknowledge_irq(void) {}
void gpio_add_raw_irq_handler(unsigned pin, void *handler) { SHARE(handler, GPIO_LINE); }
void gpio_set_irq_callback(void *callback) { gpio_callback = callback; SHARE(gpio_default_irq_handler, GPIO_LINE); }

void gpio_set_irq_enabled_with_callback(unsigned pin, u8 events, _Bool enabled, void *callback)
{
    gpio_set_irq_callback(callback);
    gpio_set_irq_enabled(pin, events, enabled);
    if (enabled)
        irq_set_enabled(GPIO_LINE, 1);
}

/* The program's record of a repeating timer. */
struct repeating { long long period; void *pool; long id; void *callback, *data; };

/* A callback says by its result whether it is to be called again. An alarm's first argument is its number. */
static void alarm_pool_irq_handler(void)
{
    for (struct job *timer = alarms; timer; timer = timer->next) {
        if (timer->active && __irq_input() & 1) {
            void *argument = timer->task.arguments[0];
            u8 again = timer->repeats ? ((u8 (*)(void *))timer->code)(argument) : ((long long (*)(long, void *))timer->code)(timer->task.wanted, argument) != 0;
            timer->active &= again;
        }
    }
}

static struct job *add_alarm(void *callback, void *argument, u8 repeats)
{
    __irq_atomic_begin();
    struct job *timer = new_alarm(callback, argument, repeats);
    timer->task.wanted = timer->next ? timer->next->task.wanted + 1 : 1;
    timer->active = 1;
    SHARE(alarm_pool_irq_handler, ALARM_LINE);
    irq_set_enabled(ALARM_LINE, 1);
    __irq_atomic_end();
    return timer;
}

long add_alarm_in_us(unsigned long long time, void *callback, void *data) { return add_alarm(callback, data, 0)->task.wanted; }
long add_alarm_in_ms(u32 time, void *callback, void *data) { return add_alarm_in_us(time, callback, data); }

u8 cancel_alarm(long id)
{
    struct job *timer = alarms;
    while (timer && timer->task.wanted != id)
        timer = timer->next;
    return timer && stop_timer(timer);
}

u8 add_repeating_timer_us(long long period, void *callback, void *data, struct repeating *block)
{
    if (__irq_extent(block) >= sizeof *block)
        block->data = data;
    OBJECT(block) = add_alarm(callback, block, 1);
    return 1;
}

u8 add_repeating_timer_ms(long period, void *callback, void *data, void *block) { return add_repeating_timer_us(period, callback, data, block); }
u8 cancel_repeating_timer(void *block) { return OBJECT(block) && stop_timer(OBJECT(block)); }
