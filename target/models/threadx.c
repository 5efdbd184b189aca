/* ThreadX. Each function also answers to the names that tx_api.h maps it to. */
#if TX_PORT_USE_BASEPRI
#define MASK_LEVEL TX_PORT_BASEPRI
#endif
#define HANDS_OVER 1
#define THRESHOLDS 1
#define CARRIES_LOCKS 1
#define TICK_LEVEL 0x40
#define TASK_FIELDS u8 slices;
#define CLEAR_FIELDS(task)
#include <irqcheck_kernel.h>

enum { SUCCESS, NO_EVENTS = 7, EMPTY = 10, FULL, NO_INSTANCE = 13, NO_MEMORY = 16, RESUME_ERROR = 18, ACTIVATE_ERROR = 23, NOT_AVAILABLE = 29, NOT_OWNED, AT_CEILING = 33 };
enum { CLEAR = 1, AND = 2, UNUSED_MEMORY = 0x4000 };

#define THREAD(block) ((struct task *)OBJECT(block))
#define QUEUE(block) ((struct queue *)OBJECT(block))
#define TIMER(block) ((struct job *)OBJECT(block))
#define STATUS(done, failure) ((done) ? SUCCESS : (failure))
#define ITEM_SIZE(block) KNOWN_SIZE(QUEUE(block), 4)

/* A thread shares time only if it has a slice, and no threshold above its priority. */
#define RUNNING(priority, threshold, slices) (URGENCY(threshold) + (!(slices) | ((threshold) < (priority))))

extern void tx_application_define(void *);

/* A thread that wakes another opens its own mask, so that the switch can happen. */
static void reschedule(int wakes)
{
    if (IS_MASKED() && wakes && __irq_self() && !BYTE(STOPPED)) {
        u8 saved = BYTE(MASK_BYTE);
        RESTORE(UNMASKED);
        RESTORE(saved);
    }
}

void tx_kernel_enter(void)
{
    RESTORE(MASKED);
#if TX_THREAD_SMP_MAX_CORES > 1
    NOT_MODELLED("ThreadX on more than one core");
#endif
    tx_application_define(__irq_alloc(UNUSED_MEMORY));
    start_scheduler();
    idle();
}

void _tx_initialize_kernel_enter(void) { tx_kernel_enter(); }

unsigned tx_interrupt_control(unsigned posture)
{
    u8 saved = BYTE(MASK_BYTE);
#ifdef __thumb__
    RESTORE(posture);
    return saved;
#else
    RESTORE(posture == TX_INT_DISABLE ? MASKED : UNMASKED);
    return (saved & FLAG_MASK) == UNMASKED ? TX_INT_ENABLE : TX_INT_DISABLE;
#endif
}

unsigned _tx_thread_interrupt_control(unsigned posture) { return tx_interrupt_control(posture); }
unsigned _tx_thread_interrupt_disable(void) { return save_and_mask(); }
void _tx_thread_interrupt_restore(u8 saved) { RESTORE(saved); }

unsigned tx_thread_create(void *block, char *name, void *code, void *input, void *stack, u32 size, unsigned priority, unsigned threshold, u32 slice, unsigned starts)
{
    __irq_atomic_begin();
    start_thread(block, code, input, 0, 0, URGENCY(priority), RUNNING(priority, threshold, slice), !starts * SUSPENDED_BIT)->slices = slice != 0;
    __irq_atomic_end();
    return SUCCESS;
}

unsigned tx_thread_priority_change(void *block, unsigned priority, volatile unsigned *old)
{
    *old = PRIORITY(THREAD(block)->ready);
    set_priority(THREAD(block), URGENCY(priority), RUNNING(priority, priority, THREAD(block)->slices));
    return SUCCESS;
}

unsigned tx_thread_preemption_change(void *block, unsigned threshold, volatile unsigned *old)
{
    struct task *task = THREAD(block);
    *old = PRIORITY(task->running & ~1);
    set_priority(task, task->ready, RUNNING(PRIORITY(task->ready), threshold, task->slices));
    return SUCCESS;
}

unsigned tx_thread_resume(void *block)
{
    __irq_atomic_begin();
    u8 held = THREAD(block)->record.held & SUSPENDED_BIT;
    resume(THREAD(block));
    __irq_atomic_end();
    reschedule(held);
    return STATUS(held, RESUME_ERROR);
}

void *tx_thread_identify(void) { return __irq_self() ? SELF->block : 0; }
unsigned tx_thread_suspend(void *block) { suspend(THREAD(block)); return SUCCESS; }
unsigned tx_thread_terminate(void *block) { delete_task(THREAD(block)); return SUCCESS; }
unsigned tx_thread_delete(void) { return SUCCESS; }
unsigned tx_thread_sleep(u32 wait) { if (wait) delay(1); return SUCCESS; }
void tx_thread_relinquish(void) { yield(); }
u32 tx_time_get(void) { return __irq_input(); }
void tx_time_set(void) {}

unsigned tx_mutex_create(void *block, char *name, unsigned inherits) { OBJECT(block) = new_mutex(sizeof(struct mutex), 1, inherits); return SUCCESS; }
unsigned tx_mutex_get(void *block, u32 wait) { return STATUS(take_mutex(OBJECT(block), PATIENCE(wait), 0), NOT_AVAILABLE); }
unsigned tx_mutex_put(void *block) { return STATUS(give_mutex(OBJECT(block), 0), NOT_OWNED); }
unsigned tx_mutex_delete(void *block) { __irq_free(OBJECT(block)); return SUCCESS; }

unsigned tx_semaphore_create(void *block, char *name, u32 count) { OBJECT(block) = new_semaphore(-2, count); return SUCCESS; }
unsigned tx_semaphore_get(void *block, u32 wait) { return STATUS(take(OBJECT(block), PATIENCE(wait)), NO_INSTANCE); }
unsigned tx_semaphore_put(void *block) { give(OBJECT(block)); reschedule(QUEUE(block)->takers); return SUCCESS; }
unsigned tx_semaphore_delete(void *block) { return tx_mutex_delete(block); }

unsigned tx_semaphore_ceiling_put(void *block, u32 ceiling)
{
    __irq_atomic_begin();
    int below = QUEUE(block)->count < ceiling + QUEUE(block)->takers;
    if (below)
        give(OBJECT(block));
    __irq_atomic_end();
    reschedule(QUEUE(block)->takers);
    return STATUS(below, AT_CEILING);
}

static unsigned send_to(void *block, void *item, size_t size, u32 wait, int position)
{
    int sent = enqueue(OBJECT(block), item, size, PATIENCE(wait), position);
    reschedule(QUEUE(block)->takers);
    return STATUS(sent, FULL);
}

unsigned tx_queue_create(void *block, char *name, unsigned words, void *storage, u32 size) { OBJECT(block) = new_queue(size / (4 * words), 4 * words, 0); return SUCCESS; }
unsigned tx_queue_send(void *block, void *item, u32 wait, KNOWN) { return send_to(block, item, ITEM_SIZE(block), wait, TO_BACK); }
unsigned tx_queue_front_send(void *block, void *item, u32 wait, KNOWN) { return send_to(block, item, ITEM_SIZE(block), wait, TO_FRONT); }
unsigned tx_queue_receive(void *block, void *item, u32 wait, KNOWN) { return STATUS(dequeue(OBJECT(block), item, ITEM_SIZE(block), PATIENCE(wait)), EMPTY); }
unsigned tx_queue_flush(void *block) { reset_queue(OBJECT(block), 0); return SUCCESS; }
unsigned tx_queue_delete(void *block) { return tx_mutex_delete(block); }

unsigned tx_event_flags_create(void *block) { OBJECT(block) = new_flags(0); return SUCCESS; }
unsigned tx_event_flags_delete(void *block) { return tx_mutex_delete(block); }

unsigned tx_event_flags_set(void *block, u32 bits, unsigned option)
{
    struct flags *group = OBJECT(block);
    option & AND ? clear_flags(group, ~bits) : set_flags(group, -1, bits);
    reschedule(group->waiters != 0);
    return SUCCESS;
}

unsigned tx_event_flags_get(void *block, u32 wanted, unsigned option, volatile u32 *actual, u32 wait)
{
    u8 mode = !!(option & AND) * ALL | (option & CLEAR) * CONSUMES;
    u32 bits = *actual = await_flags(OBJECT(block), wanted, mode, PATIENCE(wait));
    return STATUS(SATISFIES(bits, wanted, mode), NO_EVENTS);
}

/* Each block has a pointer ahead of it. */
unsigned tx_block_pool_create(void *block, char *name, u32 size, void *storage, u32 total) { OBJECT(block) = new_pool(total / ((size + 3 & ~3) + 4), size + 3 & ~3); return SUCCESS; }
unsigned tx_block_allocate(void *block, void *volatile *result, u32 wait) { return STATUS(*result = take_block(OBJECT(block), PATIENCE(wait)), NO_MEMORY); }
unsigned tx_block_release(void *memory) { give_block(memory); return SUCCESS; }
unsigned tx_byte_pool_create(void) { return SUCCESS; }
unsigned tx_byte_allocate(void *block, void *volatile *result, u32 size) { *result = __irq_alloc(size); return SUCCESS; }
unsigned tx_byte_release(void *memory) { __irq_free(memory); return SUCCESS; }

unsigned tx_timer_create(void *block, char *name, void *code, void *input, u32 first, u32 period, unsigned starts)
{
    __irq_atomic_begin();
#if TX_TIMER_PROCESS_IN_ISR
    OBJECT(block) = new_alarm(code, input, period != 0);
#else
    OBJECT(block) = new_job(run_timer, code, input, 0, period != 0, URGENCY(TX_TIMER_THREAD_PRIORITY), URGENCY(TX_TIMER_THREAD_PRIORITY) + 1);
#endif
    TIMER(block)->active = starts;
    __irq_atomic_end();
    return SUCCESS;
}

unsigned tx_timer_activate(void *block) { u8 active = TIMER(block)->active; start_timer(TIMER(block)); return STATUS(!active, ACTIVATE_ERROR); }
unsigned tx_timer_deactivate(void *block) { stop_timer(TIMER(block)); return SUCCESS; }
unsigned tx_timer_delete(void *block) { return tx_timer_deactivate(block); }
unsigned tx_timer_change(void *block, u32 first, u32 period) { if (!TIMER(block)->active) TIMER(block)->repeats = period != 0; return SUCCESS; }

#if TX_TIMER_PROCESS_IN_ISR && USES_tx_timer_create
extern void __model_tick(void) { RING_ALARMS(); }
#endif
