/* Zephyr. A time-out is a number of ticks, even where the program has it in a struct. */

/* irq_lock leaves open only the levels that the kernel gives no ordinary handler. */
#define FIRST_LEVEL (1 + (CONFIG_ZERO_LATENCY_IRQS ? CONFIG_ZERO_LATENCY_LEVELS : 0))
#define TICK_LEVEL (FIRST_LEVEL << (8 - __NVIC_PRIO_BITS))
#if CONFIG_ZERO_LATENCY_IRQS || NAMES_NVIC_SetPriority || NAMES___NVIC_SetPriority
#define MASK_LEVEL TICK_LEVEL
#endif
#define HANDS_OVER 1
#define THRESHOLDS 1
#define CARRIES_LOCKS 1
#define TASK_FIELDS u8 late;
#define CLEAR_FIELDS(task)
#define BEGIN_TASK() if (SELF->late) BLOCK(IRQ_TIMED)
#include <irqcheck_kernel.h>

enum { EPERM = 1, EAGAIN = 11, ENOMEM, EBUSY = 16, ENOMSG = 35 };
enum { FOREVER = -1, ZERO_LATENCY = 1, WORK_RUNNING = 1, WORK_QUEUED = 4, WORK_DELAYED = 8 };

#define timeout_t long long
#define STATUS(done, wait, refusal) ((done) ? 0 : (wait) ? -EAGAIN : -(refusal))

/* Nothing preempts a thread whose priority is negative. Others share time only if there is a slice. */
#define SLICES(priority) (USES_k_sched_time_slice_set || CONFIG_TIMESLICE_SIZE && (priority) >= CONFIG_TIMESLICE_PRIORITY)
#define RUNNING(priority) ((priority) < 0 ? 0xFFFF : URGENCY(priority) + !SLICES(priority))
#ifndef USES_k_sched_time_slice_set
#define USES_k_sched_time_slice_set 0
#endif

static void *main_thread;

__attribute__((constructor(1))) static void enter_kernel(void)
{
    become_thread(&main_thread, URGENCY(MAIN_PRIORITY), RUNNING(MAIN_PRIORITY));
}

/* This comes after the functions that define objects and threads. */
__attribute__((constructor(100000))) static void start_kernel(void)
{
#if CONFIG_SMP
    NOT_MODELLED("Zephyr on more than one core");
#endif
    start_scheduler();
}

/* The initialiser of a wait queue makes it point to itself. */
static void *object(void *block)
{
    void *made = OBJECT(block);
    if (made == block)
        __irq_unsupported("a kernel object that a Z_*_INITIALIZER has set up");
    return made;
}

/* ---- Interrupts ---- */

unsigned irq_lock(void) { return save_and_mask(); }
void irq_unlock(u8 key) { RESTORE(key); }
unsigned arch_irq_lock(void) { return save_and_mask(); }
void arch_irq_unlock(u8 key) { RESTORE(key); }

struct key { int saved; };
struct key k_spin_lock(void *lock) { return (struct key){ save_and_mask() }; }
void k_spin_unlock(void *lock, u8 key) { RESTORE(key); }

#ifndef __thumb__
#define NVIC_EnableIRQ(line)
#define NVIC_DisableIRQ(line)
#define NVIC_GetEnableIRQ(line) (__irq_input() & 1)
#define NVIC_SetPriority(line, priority)
#endif

void irq_enable(unsigned line) { NVIC_EnableIRQ(line); }
void irq_disable(unsigned line) { NVIC_DisableIRQ(line); }
int irq_is_enabled(unsigned line) { return NVIC_GetEnableIRQ(line); }
void arch_irq_enable(unsigned line) { irq_enable(line); }
void arch_irq_disable(unsigned line) { irq_disable(line); }
int arch_irq_is_enabled(unsigned line) { return irq_is_enabled(line); }

void z_arm_irq_priority_set(unsigned line, unsigned priority, u32 flags)
{
    NVIC_SetPriority(line, CONFIG_ZERO_LATENCY_IRQS && flags & ZERO_LATENCY ? priority * (CONFIG_ZERO_LATENCY_LEVELS > 1) : FIRST_LEVEL + priority);
}

int irq_connect_dynamic(unsigned line, unsigned priority, void *handler, void *argument, u32 flags)
{
    z_arm_irq_priority_set(line, priority, flags);
    __irq_install(line, handler, argument);
    return line;
}

void IRQ_CONNECT(unsigned line, unsigned priority, void *handler, void *argument, u32 flags) { irq_connect_dynamic(line, priority, handler, argument, flags); }
void IRQ_DIRECT_CONNECT(unsigned line, unsigned priority, void *handler, u32 flags) { irq_connect_dynamic(line, priority, handler, 0, flags); }
void z_arm_int_exit(void) {}
u8 k_is_in_isr(void) { return !__irq_self(); }
void k_cpu_idle(void) { RESTORE(UNMASKED); __irq_sleep(); }
void k_cpu_atomic_idle(u8 key) { RESTORE(UNMASKED); RESTORE(key); }

/* ---- Threads ---- */

#define THREAD(block) ((struct task *)OBJECT(block))

void *k_thread_create(void *block, void *stack, size_t size, void *code, void *first, void *second, void *third, int priority, u32 options, timeout_t wait)
{
    __irq_atomic_begin();
    start_thread(block, code, first, second, third, URGENCY(priority), RUNNING(priority), (wait == FOREVER) * UNSTARTED_BIT)->late = wait > 0;
    __irq_atomic_end();
    return block;
}

int k_thread_join(void *block, timeout_t wait)
{
    int done = await(&THREAD(block)->record.done, PATIENCE(wait));
    finish(PATIENCE(wait));
    return STATUS(done, wait, EBUSY);
}

void k_thread_start(void *block) { SET_HELD(THREAD(block), UNSTARTED_BIT, 0); }
void k_thread_abort(void *block) { delete_task(THREAD(block)); THREAD(block)->record.done = 1; }
void k_thread_suspend(void *block) { suspend(THREAD(block)); }
void k_thread_resume(void *block) { resume(THREAD(block)); }
void k_wakeup(void *block) { resume(THREAD(block)); }
int k_thread_priority_get(void *block) { return PRIORITY(THREAD(block)->ready); }
void k_thread_priority_set(void *block, int priority) { set_priority(THREAD(block), URGENCY(priority), RUNNING(priority)); }
int k_thread_name_set(void) { return 0; }
const char *k_thread_name_get(void) { return __irq_input() & 1 ? "thread" : 0; }
void *k_current_get(void) { return __irq_self() ? SELF->block : 0; }
void k_sched_lock(void) { IN_TASK(); lock_scheduler(); }
void k_sched_unlock(void) { unlock_scheduler(); }
void k_sched_time_slice_set(void) {}
void k_yield(void) { IN_TASK(); yield(); }
long k_sleep(timeout_t wait) { wait == FOREVER ? suspend(SELF) : delay(wait != 0); return 0; }
long k_msleep(long wait) { delay(wait > 0); return 0; }
long k_usleep(long wait) { return k_msleep(wait); }
void k_busy_wait(void) {}
long long k_uptime_get(void) { return __irq_input() >> 1; }
long long k_uptime_ticks(void) { return __irq_input() >> 1; }
u32 k_uptime_get_32(void) { return __irq_input(); }
u32 k_cycle_get_32(void) { return __irq_input(); }
void *k_malloc(size_t size) { return __irq_alloc(size); }
void k_free(void *memory) { __irq_free(memory); }

/* ---- Mutexes, semaphores and conditions ---- */

int k_mutex_init(void *block) { OBJECT(block) = new_mutex(sizeof(struct mutex), 1, 1); return 0; }
int k_mutex_lock(void *block, timeout_t wait) { return STATUS(take_mutex(object(block), PATIENCE(wait), 0), wait, EBUSY); }
int k_mutex_unlock(void *block) { return STATUS(give_mutex(OBJECT(block), 0), 0, EPERM); }

int k_sem_init(void *block, unsigned count, unsigned most) { OBJECT(block) = new_semaphore(most - (most == -1u), count); return 0; }
int k_sem_take(void *block, timeout_t wait) { return STATUS(take(object(block), PATIENCE(wait)), wait, EBUSY); }
void k_sem_give(void *block) { give(object(block)); }
void k_sem_reset(void *block) { reset_queue(object(block), 0); }
unsigned k_sem_count_get(void *block) { return count_of(object(block)); }

/* A condition is a semaphore, whose size counts the threads that still wait for a signal. */
int k_condvar_init(void *block) { return k_sem_init(block, 0, -1); }

static int wake_waiters(struct queue *condition, unsigned most)
{
    __irq_atomic_begin();
    unsigned woken = condition->size < most ? condition->size : most;
    condition->size -= woken;
    set_count(condition, condition->count + woken);
    __irq_atomic_end();
    return woken;
}

int k_condvar_signal(void *block) { wake_waiters(object(block), 1); return 0; }
int k_condvar_broadcast(void *block) { return wake_waiters(object(block), -1); }

int k_condvar_wait(void *block, void *mutex, timeout_t wait)
{
    struct queue *condition = object(block);
    __irq_atomic_begin();
    condition->size++;
    k_mutex_unlock(mutex);
    __irq_atomic_end();
    int signalled = take(condition, PATIENCE(wait));
    __irq_atomic_begin();
    if (!signalled && !take(condition, IRQ_NO_WAIT))
        condition->size--;
    __irq_atomic_end();
    k_mutex_lock(mutex, FOREVER);
    return signalled ? 0 : -EAGAIN;
}

/* ---- Queues, events and slabs ---- */

void k_msgq_init(void *block, void *storage, size_t size, u32 length) { OBJECT(block) = new_queue(length, size, 0); }
int k_msgq_put(void *block, void *item, timeout_t wait, KNOWN) { return STATUS(enqueue(object(block), item, KNOWN_SIZE(OBJECT(block), 1), PATIENCE(wait), TO_BACK), wait, ENOMSG); }
int k_msgq_get(void *block, void *item, timeout_t wait, KNOWN) { return STATUS(dequeue(object(block), item, KNOWN_SIZE(OBJECT(block), 1), PATIENCE(wait)), wait, ENOMSG); }
int k_msgq_peek(void *block, void *item, KNOWN) { size_t size = KNOWN_SIZE(object(block), 1); return STATUS(receive_part(OBJECT(block), item, size, size, IRQ_NO_WAIT, 0), 0, ENOMSG); }
void k_msgq_purge(void *block) { reset_queue(object(block), 0); }
u32 k_msgq_num_used_get(void *block) { return count_of(object(block)); }
u32 k_msgq_num_free_get(void *block) { return room_of(object(block)); }

/* The first word of each item links it to the next. */
struct list { struct queue *length; void *first, *last; };

void k_queue_init(void *block)
{
    struct list *list = __irq_alloc(sizeof *list);
    list->length = new_semaphore(-2, 0);
    list->first = list->last = 0;
    OBJECT(block) = list;
}

static void insert(struct list *list, void *item, int in_front)
{
    __irq_atomic_begin();
    OBJECT(item) = in_front ? list->first : 0;
    if (!in_front && list->first)
        OBJECT(list->last) = item;
    else
        list->first = item;
    if (!OBJECT(item))
        list->last = item;
    give(list->length);
    __irq_atomic_end();
}

void *k_queue_get(void *block, timeout_t wait)
{
    struct list *list = object(block);
    if (!take(list->length, PATIENCE(wait)))
        return 0;
    __irq_atomic_begin();
    void *item = list->first;
    __irq_assume(item != 0);
    list->first = OBJECT(item);
    __irq_atomic_end();
    return item;
}

void k_queue_append(void *block, void *item) { insert(object(block), item, 0); }
void k_queue_prepend(void *block, void *item) { insert(object(block), item, 1); }
void *k_queue_peek_head(void *block) { return ((struct list *)object(block))->first; }
int k_queue_is_empty(void *block) { return !k_queue_peek_head(block); }

/* The kernel's macros, for programs that declare them as functions. */
void k_fifo_init(void *block) { k_queue_init(block); }
void k_fifo_put(void *block, void *item) { k_queue_append(block, item); }
void *k_fifo_get(void *block, timeout_t wait) { return k_queue_get(block, wait); }
void k_lifo_init(void *block) { k_queue_init(block); }
void k_lifo_put(void *block, void *item) { k_queue_prepend(block, item); }
void *k_lifo_get(void *block, timeout_t wait) { return k_queue_get(block, wait); }

void k_event_init(void *block) { OBJECT(block) = new_flags(0); }

u32 k_event_set_masked(void *block, u32 bits, u32 mask)
{
    struct flags *group = object(block);
    __irq_atomic_begin();
    u32 before = group->bits & mask;
    set_flags(group, ~mask, bits & mask);
    __irq_atomic_end();
    return before;
}

static u32 await_events(void *block, u32 wanted, u8 mode, _Bool resets, timeout_t wait)
{
    if (resets)
        clear_flags(object(block), -1);
    u32 bits = await_flags(object(block), wanted, mode, PATIENCE(wait));
    return SATISFIES(bits, wanted, mode) ? bits & wanted : 0;
}

u32 k_event_post(void *block, u32 bits) { return k_event_set_masked(block, bits, bits); }
u32 k_event_set(void *block, u32 bits) { return k_event_set_masked(block, bits, -1); }
u32 k_event_clear(void *block, u32 bits) { return k_event_set_masked(block, 0, bits); }
u32 k_event_wait(void *block, u32 wanted, _Bool resets, timeout_t wait) { return await_events(block, wanted, 0, resets, wait); }
u32 k_event_wait_all(void *block, u32 wanted, _Bool resets, timeout_t wait) { return await_events(block, wanted, ALL, resets, wait); }

int k_mem_slab_init(void *block, void *storage, size_t size, u32 blocks) { OBJECT(block) = new_pool(blocks, size); return 0; }
int k_mem_slab_alloc(void *block, void *volatile *result, timeout_t wait) { return STATUS(*result = take_block(object(block), PATIENCE(wait)), wait, ENOMEM); }

/* Before version 3.5 it took the address of the pointer. */
void k_mem_slab_free(void *block, void *memory) { give_block(POINTEE_SIZE ? OBJECT(memory) : memory); }

/* ---- Timers, whose functions run in the tick's handler ---- */

#define JOB(block) ((struct job *)OBJECT(block))
#define EXPIRIES command
#define ENDED first
#define ON_STOP task.arguments[1]

void k_timer_init(void *block, void *expired, void *stopped)
{
    __irq_atomic_begin();
    struct job *timer = OBJECT(block) = new_alarm(expired, block, 0);
    timer->ON_STOP = stopped;
    timer->data = 0;
    timer->EXPIRIES = 0;
    timer->ENDED = 1;
    __irq_atomic_end();
}

void k_timer_start(void *block, timeout_t first, timeout_t period)
{
    __irq_atomic_begin();
    if (first != FOREVER) {
        JOB(block)->repeats = period > 0;
        JOB(block)->EXPIRIES = JOB(block)->ENDED = 0;
        JOB(block)->active = 1;
    }
    __irq_atomic_end();
}

void k_timer_stop(void *block)
{
    void (*stopped)(void *) = JOB(block)->ON_STOP;
    if (stop_timer(JOB(block)) && stopped)
        stopped(block);
    JOB(block)->ENDED = 1;
}

u32 k_timer_status_get(void *block)
{
    __irq_atomic_begin();
    u8 expiries = JOB(block)->EXPIRIES;
    JOB(block)->EXPIRIES = 0;
    JOB(block)->ENDED = !JOB(block)->active;
    __irq_atomic_end();
    return expiries;
}

u32 k_timer_status_sync(void *block) { await(&JOB(block)->ENDED, IRQ_FOREVER); finish(IRQ_FOREVER); return k_timer_status_get(block); }
u32 k_timer_remaining_get(void *block) { return JOB(block)->active ? __irq_input() : 0; }
void k_timer_user_data_set(void *block, void *data) { JOB(block)->data = data; }
void *k_timer_user_data_get(void *block) { return JOB(block)->data; }

#if USES_k_timer_start
extern void __model_tick(void) { RING_ALARMS((timer->EXPIRIES++, timer->ENDED = 1)); }
#endif

/* ---- Work ---- */

#define IS_DELAYABLE(job) (!(job)->repeats)
#define NEW_WORK(runner, code, block, repeats) new_job(runner, code, block, 0, repeats, URGENCY(CONFIG_SYSTEM_WORKQUEUE_PRIORITY), RUNNING(CONFIG_SYSTEM_WORKQUEUE_PRIORITY))

struct work_queue { struct server server; u16 ready, running; };

/* The second word of an item is its function. */
static struct job *work_of(void **block)
{
    if (!block[0] && __irq_extent(block) > sizeof *block && block[1])
        __irq_unsupported("a work item that a Z_WORK_*INITIALIZER has set up");
    return block[0];
}

void k_work_init(void *block, void *code) { OBJECT(block) = NEW_WORK(run_job, code, block, 1); }
void k_work_init_delayable(void *block, void *code) { OBJECT(block) = NEW_WORK(run_timer, code, block, 0); }
void *k_work_delayable_from_work(void *block) { return block; }
void k_work_queue_init(void) {}

void k_work_queue_start(void *block, void *stack, size_t size, int priority)
{
    struct work_queue *queue = __irq_alloc(sizeof *queue);
    __irq_set_bits(queue, 8, -1, 0);
    queue->server.last = 0;
    queue->ready = URGENCY(priority);
    queue->running = RUNNING(priority);
    OBJECT(block) = queue;
}

int k_work_submit(void *block)
{
    struct job *job = work_of(block);
    __irq_atomic_begin();
    u8 fresh = !job->active;
    IS_DELAYABLE(job) ? start_timer(job) : (void)submit(job);
    __irq_atomic_end();
    return fresh;
}

/* An item that is pending or running stays on its queue. */
int k_work_submit_to_queue(void *queue, void *block)
{
    struct work_queue *chosen = OBJECT(queue);
    struct job *job = work_of(block);
    __irq_atomic_begin();
    if (chosen && !job->active && !job->queued && job->idle) {
        job->server = &chosen->server;
        set_priority(&job->task, chosen->ready, chosen->running);
    }
    int fresh = k_work_submit(block);
    __irq_atomic_end();
    return fresh;
}

int k_work_busy_get(void *block)
{
    struct job *job = work_of(block);
    __irq_atomic_begin();
    int busy = !job->idle * WORK_RUNNING | job->active * (IS_DELAYABLE(job) ? WORK_DELAYED : WORK_QUEUED);
    __irq_atomic_end();
    return busy;
}

u8 k_work_is_pending(void *block) { return k_work_busy_get(block) != 0; }
int k_work_cancel(void *block) { stop_timer(work_of(block)); return k_work_busy_get(block); }

u8 k_work_cancel_sync(void *block)
{
    _Bool pending = k_work_is_pending(block);
    k_work_cancel(block);
    await(&JOB(block)->idle, IRQ_FOREVER);
    JOB(block)->active = 0;
    finish(IRQ_FOREVER);
    return pending;
}

int k_work_schedule(void *block) { return k_work_submit(block); }
int k_work_reschedule(void *block) { k_work_submit(block); return 1; }
int k_work_schedule_for_queue(void *queue, void *block) { return k_work_submit_to_queue(queue, block); }
int k_work_reschedule_for_queue(void *queue, void *block) { k_work_submit_to_queue(queue, block); return 1; }
int k_work_delayable_busy_get(void *block) { return k_work_busy_get(block); }
u8 k_work_delayable_is_pending(void *block) { return k_work_is_pending(block); }
int k_work_cancel_delayable(void *block) { return k_work_cancel(block); }
u8 k_work_cancel_delayable_sync(void *block) { return k_work_cancel_sync(block); }
