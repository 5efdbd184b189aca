/* RT-Thread, in which the entry function is a thread unless it starts the scheduler itself. */
#define HANDS_OVER 1
#define THRESHOLDS 1
#if NAMES_rt_hw_board_init
#define TICK_LEVEL -1
#endif
#define TASK_FIELDS u8 leaving;
#define CLEAR_FIELDS(task) task->leaving = 0
#include <irqcheck_kernel.h>

enum { OK, ERROR };
enum { EVENT_AND = 1, EVENT_CLEAR = 4, PERIODIC = 2, SOFT = 4 };
enum { STARTUP, CLOSE, CHANGE_PRIORITY };
enum { SET_TIME, GET_TIME, SET_ONESHOT, SET_PERIODIC, GET_STATE };

/* What a create call returns is as large as the program may take it to be. */
#define NEW_BLOCK() __irq_alloc(256)
#define THREAD(block) ((struct task *)OBJECT(block))
#define QUEUE(block) ((struct queue *)OBJECT(block))
#define TIMER(block) ((struct job *)OBJECT(block))
#define STATUS(done, failure) ((done) ? OK : -(failure))
#define WAIT(wait) ((wait) < 0 ? IRQ_FOREVER : PATIENCE(wait))
#define WORD sizeof(long)

#if !USES_rt_system_scheduler_start
extern void rt_hw_board_init(void);
static void *main_thread;

__attribute__((constructor(1))) static void enter_kernel(void)
{
    RESTORE(MASKED);
#if NAMES_rt_hw_board_init
    rt_hw_board_init();
#endif
}

/* This comes after the functions that set up the board, and before those of the application. */
__attribute__((constructor(3))) static void start_kernel(void)
{
#if RT_USING_SMP
    NOT_MODELLED("RT-Thread on more than one core");
#endif
    become_thread(&main_thread, URGENCY(MAIN_PRIORITY), URGENCY(MAIN_PRIORITY));
    start_scheduler();
}
#endif

void rt_system_scheduler_start(void) { start_scheduler(); idle(); }
void rt_system_scheduler_init(void) {}
void rt_system_timer_init(void) {}
void rt_system_timer_thread_init(void) {}
void rt_system_heap_init(void) {}
void rt_thread_idle_init(void) {}
void rt_components_board_init(void) {}

long rt_hw_interrupt_disable(void) { return save_and_mask(); }
void rt_hw_interrupt_enable(u8 level) { RESTORE(level); }
long rt_enter_critical(void) { lock_scheduler(); return scheduler_locks(); }
void rt_exit_critical(void) { unlock_scheduler(); }
u16 rt_critical_level(void) { return scheduler_locks(); }
void rt_interrupt_enter(void) {}
void rt_interrupt_leave(void) {}
u8 rt_interrupt_get_nest(void) { return !__irq_self(); }
void *rt_hw_interrupt_install(int line, void *handler, void *argument) { __irq_install(line, handler, argument); return 0; }

void *rt_malloc(size_t size) { return __irq_alloc(size); }
void rt_free(void *memory) { __irq_free(memory); }
u32 rt_tick_get(void) { return __irq_input(); }
u32 rt_tick_get_millisecond(void) { return __irq_input(); }
u32 rt_tick_from_millisecond(long time) { return time < 0 ? -1 : time; }

/* ---- Threads ---- */

long rt_thread_init(void *block, char *name, void *code, void *argument, void *stack, u32 size, u8 priority)
{
    start_thread(block, code, argument, 0, 0, URGENCY(priority), URGENCY(priority), UNSTARTED_BIT);
    return OK;
}

void *rt_thread_create(char *name, void *code, void *argument, u32 size, u8 priority)
{
    void *block = NEW_BLOCK();
    rt_thread_init(block, name, code, argument, 0, size, priority);
    return block;
}

long rt_thread_startup(void *block) { SET_HELD(THREAD(block), UNSTARTED_BIT, 0); return OK; }
long rt_thread_delete(void *block) { delete_task(THREAD(block)); return OK; }
long rt_thread_detach(void *block) { return rt_thread_delete(block); }
void *rt_thread_self(void) { return __irq_self() ? SELF->block : 0; }
long rt_thread_yield(void) { return OK; }
long rt_thread_delay(void) { delay(1); return OK; }
long rt_thread_mdelay(void) { return rt_thread_delay(); }
long rt_thread_sleep(void) { return rt_thread_delay(); }
long rt_thread_delay_until(volatile u32 *previous, u32 period) { *previous += period; return rt_thread_delay(); }

/* A thread that suspends itself runs on until it calls rt_schedule. */
long rt_thread_suspend(void *block)
{
    if (THREAD(block) == SELF)
        SELF->leaving = 1;
    else
        suspend(THREAD(block));
    return OK;
}

long rt_thread_resume(void *block)
{
    __irq_atomic_begin();
    THREAD(block)->leaving = 0;
    resume(THREAD(block));
    __irq_atomic_end();
    return OK;
}

void rt_schedule(void)
{
    __irq_atomic_begin();
    if (__irq_self() && SELF->leaving)
        SET_HELD(SELF, SUSPENDED_BIT, 0xFF);
    __irq_atomic_end();
}

long rt_thread_control(void *block, int command, volatile u8 *priority)
{
    if (command == CHANGE_PRIORITY) {
        u16 urgency = URGENCY(*priority);
        set_priority(THREAD(block), urgency, urgency);
    }
    return command == STARTUP ? rt_thread_startup(block) : command == CLOSE ? rt_thread_delete(block) : OK;
}

/* ---- Mutexes, semaphores and events ---- */

long rt_mutex_init(void *block) { OBJECT(block) = new_mutex(sizeof(struct mutex), 1, 1); return OK; }
void *rt_mutex_create(void) { void *block = NEW_BLOCK(); rt_mutex_init(block); return block; }
long rt_mutex_take(void *block, long wait) { return STATUS(take_mutex(OBJECT(block), WAIT(wait), 0), RT_ETIMEOUT); }
long rt_mutex_trytake(void *block) { return rt_mutex_take(block, 0); }
long rt_mutex_release(void *block) { return STATUS(give_mutex(OBJECT(block), 0), ERROR); }
long rt_mutex_detach(void *block) { __irq_free(OBJECT(block)); return OK; }
long rt_mutex_delete(void *block) { return rt_mutex_detach(block); }

long rt_sem_init(void *block, char *name, u32 count) { OBJECT(block) = new_semaphore(0xFFFE, count); return OK; }
void *rt_sem_create(char *name, u32 count) { void *block = NEW_BLOCK(); rt_sem_init(block, name, count); return block; }
long rt_sem_take(void *block, long wait) { return STATUS(take(OBJECT(block), WAIT(wait)), RT_ETIMEOUT); }
long rt_sem_trytake(void *block) { return rt_sem_take(block, 0); }
long rt_sem_release(void *block) { return STATUS(give(OBJECT(block)), RT_EFULL); }
long rt_sem_detach(void *block) { return rt_mutex_detach(block); }
long rt_sem_delete(void *block) { return rt_mutex_detach(block); }

long rt_event_init(void *block) { OBJECT(block) = new_flags(0); return OK; }
void *rt_event_create(void) { void *block = NEW_BLOCK(); rt_event_init(block); return block; }
long rt_event_send(void *block, u32 bits) { set_flags(OBJECT(block), -1, bits); return OK; }
long rt_event_detach(void *block) { return rt_mutex_detach(block); }
long rt_event_delete(void *block) { return rt_mutex_detach(block); }

long rt_event_recv(void *block, u32 wanted, u8 option, long wait, volatile u32 *received)
{
    u8 mode = (option & EVENT_AND) * ALL | !!(option & EVENT_CLEAR) * CONSUMES;
    u32 bits = await_flags(OBJECT(block), wanted, mode, WAIT(wait));
    if (!SATISFIES(bits, wanted, mode))
        return -RT_ETIMEOUT;
    if (received)
        *received = bits & wanted;
    return OK;
}

/* ---- Mailboxes, queues and pools ---- */

long rt_mb_init(void *block, char *name, void *storage, size_t length) { OBJECT(block) = new_queue(length, WORD, 0); return OK; }
void *rt_mb_create(char *name, size_t length) { void *block = NEW_BLOCK(); rt_mb_init(block, name, 0, length); return block; }
long rt_mb_send_wait(void *block, long value, long wait) { return STATUS(enqueue(OBJECT(block), &value, WORD, WAIT(wait), TO_BACK), wait ? RT_ETIMEOUT : RT_EFULL); }
long rt_mb_send(void *block, long value) { return rt_mb_send_wait(block, value, 0); }
long rt_mb_urgent(void *block, long value) { return STATUS(enqueue(OBJECT(block), &value, WORD, IRQ_NO_WAIT, TO_FRONT), RT_EFULL); }
long rt_mb_recv(void *block, void *value, long wait) { return STATUS(dequeue(OBJECT(block), value, WORD, WAIT(wait)), RT_ETIMEOUT); }
long rt_mb_detach(void *block) { return rt_mutex_detach(block); }
long rt_mb_delete(void *block) { return rt_mutex_detach(block); }

#define ALIGNED(size) (((size) + WORD - 1) & ~(WORD - 1))

/* Each message of the program's storage has a pointer ahead of it. */
long rt_mq_init(void *block, char *name, void *storage, size_t size, size_t total) { OBJECT(block) = new_queue(total / (ALIGNED(size) + WORD), ALIGNED(size), 0); return OK; }
void *rt_mq_create(char *name, size_t size, size_t length) { void *block = NEW_BLOCK(); rt_mq_init(block, name, 0, size, length * (ALIGNED(size) + WORD)); return block; }

static long send_to(struct queue *q, void *item, size_t size, long wait, int position)
{
    return size > q->size ? -ERROR : STATUS(send_part(q, item, size, q->size, WAIT(wait), position), wait ? RT_ETIMEOUT : RT_EFULL);
}

long rt_mq_send_wait(void *block, void *item, size_t size, long wait) { return send_to(QUEUE(block), item, size, wait, TO_BACK); }
long rt_mq_send(void *block, void *item, size_t size) { return send_to(QUEUE(block), item, size, 0, TO_BACK); }
long rt_mq_urgent(void *block, void *item, size_t size) { return send_to(QUEUE(block), item, size, 0, TO_FRONT); }
long rt_mq_detach(void *block) { return rt_mutex_detach(block); }
long rt_mq_delete(void *block) { return rt_mutex_detach(block); }

/* Version 5 returns the length of the message. */
long rt_mq_recv(void *block, void *item, size_t size, long wait)
{
    struct queue *q = QUEUE(block);
    int received = size <= q->size ? receive_part(q, item, size, q->size, WAIT(wait), 1) : dequeue(q, item, size = q->size, WAIT(wait));
    return !received ? -RT_ETIMEOUT : RT_VERSION_MAJOR >= 5 ? size : OK;
}

long rt_mp_init(void *block, char *name, void *storage, size_t total, size_t size) { OBJECT(block) = new_pool(total / (ALIGNED(size) + WORD), ALIGNED(size)); return OK; }
void *rt_mp_create(char *name, size_t blocks, size_t size) { void *block = NEW_BLOCK(); OBJECT(block) = new_pool(blocks, ALIGNED(size)); return block; }
void *rt_mp_alloc(void *block, long wait) { return take_block(OBJECT(block), WAIT(wait)); }
void rt_mp_free(void *memory) { give_block(memory); }

/* ---- Timers, of which the hard ones run in the tick's handler, masked ---- */

void rt_timer_init(void *block, char *name, void *code, void *argument, u32 time, u8 flags)
{
    u16 urgency = URGENCY(RT_TIMER_THREAD_PRIO);
    if (flags & SOFT && RT_USING_TIMER_SOFT)
        OBJECT(block) = new_job(run_timer, code, argument, 0, !!(flags & PERIODIC), urgency, urgency);
    else
        OBJECT(block) = new_alarm(code, argument, !!(flags & PERIODIC));
}

void *rt_timer_create(char *name, void *code, void *argument, u32 time, u8 flags) { void *block = NEW_BLOCK(); rt_timer_init(block, name, code, argument, time, flags); return block; }
long rt_timer_start(void *block) { start_timer(TIMER(block)); return OK; }
long rt_timer_stop(void *block) { return STATUS(stop_timer(TIMER(block)), ERROR); }
long rt_timer_detach(void *block) { stop_timer(TIMER(block)); return OK; }
long rt_timer_delete(void *block) { return rt_timer_detach(block); }

long rt_timer_control(void *block, int command, volatile u32 *result)
{
    if (command == SET_ONESHOT || command == SET_PERIODIC)
        TIMER(block)->repeats = command == SET_PERIODIC;
    else if (command != SET_TIME)
        *result = command == GET_STATE ? TIMER(block)->active : __irq_input();
    return OK;
}

void rt_tick_increase(void)
{
#if USES_rt_timer_start
    u8 saved = save_and_mask();
    RING_ALARMS();
    RESTORE(saved);
#endif
}

#if USES_rt_timer_start && !USES_rt_tick_increase
extern void __model_tick(void) { rt_tick_increase(); }
#endif
