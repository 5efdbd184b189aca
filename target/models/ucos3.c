/* uC/OS-III. */
#define THRESHOLDS 1
#define TASK_FIELDS struct queue *signals, *messages; u8 suspensions;
#define CLEAR_FIELDS(task) task->suspensions = 0
#include <irqcheck_ucos.h>

enum { OK, NO_BLOCK = 22210, NOT_OWNER = 22401, OWNER, NESTING_LEFT, WOULD_BLOCK = 25008, FULL = 26003, TIMED_OUT = 29401 };
enum { NON_BLOCKING = 0x8000, LIFO = 0x10, TO_ALL = 0x200, SET_ALL = 4, SET_ANY = 8, CONSUME = 0x100, CLEAR = 1, PERIODIC = 2 };

/* OS_ERR is an enumeration, whose size depends on the compiler. */
#if POINTEE_SIZE == 1
#define error_t volatile u8
#elif POINTEE_SIZE == 2
#define error_t volatile u16
#else
#define error_t volatile unsigned
#endif

#define TASK(block) ((block) ? (struct task *)OBJECT(block) : SELF)
#define PENDS(wait, options) ((options) & NON_BLOCKING ? IRQ_NO_WAIT : WAIT(wait))
#define STATUS(done, options) ((done) ? OK : (options) & NON_BLOCKING ? WOULD_BLOCK : TIMED_OUT)
#define STAMP(time) if (time) *(volatile u32 *)(time) = __irq_input()

/* Tasks of one priority share time only if the program asks for that. */
#if USES_OSSchedRoundRobinCfg
#define RUNNING(priority) URGENCY(priority)
#else
#define RUNNING(priority) (URGENCY(priority) + 1)
#endif

struct message { void *content; size_t size; };

void (*OS_AppTimeTickHookPtr)(void), (*OS_AppIdleTaskHookPtr)(void);

void OSInit(error_t *error) { *error = OK; }
void OSStatTaskCPUUsageInit(error_t *error) { delay(1); *error = OK; }
void OSSchedRoundRobinCfg(u8 enables, u32 slice, error_t *error) { *error = OK; }
void OSSchedRoundRobinYield(error_t *error) { yield(); *error = OK; }
void OSSchedLock(error_t *error) { IN_TASK(); lock_scheduler(); *error = OK; }
void OSSchedUnlock(error_t *error) { unlock_scheduler(); *error = OK; }

void OSStart(void)
{
    start_scheduler();
#if NAMES_OS_AppIdleTaskHookPtr
    for (;;)
        if (OS_AppIdleTaskHookPtr)
            OS_AppIdleTaskHookPtr();
#endif
    idle();
}

void OSTimeTick(void)
{
#if NAMES_OS_AppTimeTickHookPtr
    if (OS_AppTimeTickHookPtr)
        OS_AppTimeTickHookPtr();
#endif
}

void OS_CPU_SysTickHandler(void) { OSTimeTick(); }

#if NAMES_OS_AppTimeTickHookPtr && !USES_OSTimeTick && !USES_OS_CPU_SysTickHandler
extern void __model_tick(void) { OSTimeTick(); }
#endif

void OSTimeDly(u32 wait, u16 options, error_t *error) { sleep_unless_locked(wait != 0); *error = OK; }
void OSTimeDlyHMSM(u16 hours, u16 minutes, u16 seconds, u32 milliseconds, u16 options, error_t *error) { OSTimeDly(hours | minutes | seconds | milliseconds, options, error); }
void OSTimeDlyResume(void *block, error_t *error) { *error = OK; }
u32 OSTimeGet(error_t *error) { *error = OK; return __irq_input(); }

void OSTaskCreate(void *block, char *name, void *code, void *argument, u8 priority, void *stack, u32 limit, u32 size, u16 messages, u32 slice, void *extension, u16 options, error_t *error)
{
    __irq_atomic_begin();
    struct task *task = start_thread(block, code, argument, 0, 0, URGENCY(priority), RUNNING(priority), 0);
#if USES_OSTaskSemPend || USES_OSTaskSemPost
    task->signals = new_semaphore(-2, 0);
#endif
#if USES_OSTaskQPend || USES_OSTaskQPost
    task->messages = new_queue(messages, sizeof(struct message), 0);
#endif
    __irq_atomic_end();
    *error = OK;
}

void OSTaskDel(void *block, error_t *error) { delete_task(TASK(block)); *error = OK; }
void OSTaskChangePrio(void *block, u8 priority, error_t *error) { set_priority(TASK(block), URGENCY(priority), RUNNING(priority)); *error = OK; }

/* Suspensions count. */
void OSTaskSuspend(void *block, error_t *error) { IN_TASK(); TASK(block)->suspensions++; suspend(TASK(block)); *error = OK; }

void OSTaskResume(void *block, error_t *error)
{
    struct task *task = TASK(block);
    __irq_atomic_begin();
    if (task->record.held & SUSPENDED_BIT && !--task->suspensions)
        resume(task);
    __irq_atomic_end();
    *error = OK;
}

void OSMutexCreate(void *block, char *name, error_t *error) { OBJECT(block) = new_mutex(sizeof(struct mutex), 1, 1); *error = OK; }

/* The owner may take it again, and is told that it has. */
void OSMutexPend(void *block, u32 wait, u16 options, void *time, error_t *error)
{
    struct mutex *m = OBJECT(block);
    int taken = take_mutex(m, PENDS(wait, options), 0);
    STAMP(time);
    *error = taken && m->lock.depth ? OWNER : STATUS(taken, options);
}

void OSMutexPost(void *block, u16 options, error_t *error)
{
    struct mutex *m = OBJECT(block);
    u8 depth = m->lock.depth;
    *error = !give_mutex(m, 0) ? NOT_OWNER : depth ? NESTING_LEFT : OK;
}

static u32 pend_on(void *s, u32 wait, u16 options, void *time, error_t *error)
{
    *error = STATUS(take(s, unless_locked(PENDS(wait, options))), options);
    STAMP(time);
    return count_of(s);
}

static u32 post_to(struct queue *s, u16 options, error_t *error)
{
    __irq_atomic_begin();
    unsigned count = s->count + 1;
    set_count(s, options & TO_ALL && s->takers > count ? s->takers : count);
    __irq_atomic_end();
    *error = OK;
    return count_of(s);
}

void OSSemCreate(void *block, char *name, u32 count, error_t *error) { OBJECT(block) = new_semaphore(-2, count); *error = OK; }
u32 OSSemPend(void *block, u32 wait, u16 options, void *time, error_t *error) { return pend_on(OBJECT(block), wait, options, time, error); }
u32 OSSemPost(void *block, u16 options, error_t *error) { return post_to(OBJECT(block), options, error); }
void OSSemSet(void *block, u32 count, error_t *error) { reset_queue(OBJECT(block), count); *error = OK; }
u32 OSTaskSemPend(u32 wait, u16 options, void *time, error_t *error) { IN_TASK(); return pend_on(SELF->signals, wait, options, time, error); }
u32 OSTaskSemPost(void *block, u16 options, error_t *error) { return post_to(TASK(block)->signals, 0, error); }

static void send_to(void *q, void *content, u16 size, u16 options, error_t *error)
{
    struct message message = { content, size };
    if (options & TO_ALL)
        __irq_unsupported("a message to every task that waits");
    *error = enqueue(q, &message, sizeof message, IRQ_NO_WAIT, options & LIFO ? TO_FRONT : TO_BACK) ? OK : FULL;
}

static void *receive_from(void *q, u32 wait, u16 options, volatile u16 *size, void *time, error_t *error)
{
    struct message message = { 0 };
    *error = STATUS(dequeue(q, &message, sizeof message, unless_locked(PENDS(wait, options))), options);
    *size = message.size;
    STAMP(time);
    return message.content;
}

void OSQCreate(void *block, char *name, u16 length, error_t *error) { OBJECT(block) = new_queue(length, sizeof(struct message), 0); *error = OK; }
void OSQPost(void *block, void *content, u16 size, u16 options, error_t *error) { send_to(OBJECT(block), content, size, options, error); }
void *OSQPend(void *block, u32 wait, u16 options, void *size, void *time, error_t *error) { return receive_from(OBJECT(block), wait, options, size, time, error); }
u16 OSQFlush(void *block, error_t *error) { u16 count = count_of(OBJECT(block)); reset_queue(OBJECT(block), 0); *error = OK; return count; }
void OSTaskQPost(void *block, void *content, u16 size, u16 options, error_t *error) { send_to(TASK(block)->messages, content, size, options, error); }
void *OSTaskQPend(u32 wait, u16 options, void *size, void *time, error_t *error) { IN_TASK(); return receive_from(SELF->messages, wait, options, size, time, error); }

void OSFlagCreate(void *block, char *name, u32 bits, error_t *error) { OBJECT(block) = new_flags(bits); *error = OK; }
u32 OSFlagPost(void *block, u32 bits, u16 options, error_t *error) { *error = OK; return options & CLEAR ? clear_flags(OBJECT(block), bits) & ~bits : set_flags(OBJECT(block), -1, bits); }

u32 OSFlagPend(void *block, u32 wanted, u32 wait, u16 options, void *time, error_t *error)
{
    u8 mode = !!(options & SET_ALL) * ALL | !!(options & CONSUME) * CONSUMES;
    if (!(options & (SET_ALL | SET_ANY)))
        __irq_unsupported("a wait for flags to be clear");
    u32 bits = await_flags(OBJECT(block), wanted, mode, PENDS(wait, options));
    STAMP(time);
    *error = STATUS(SATISFIES(bits, wanted, mode), options);
    return SATISFIES(bits, wanted, mode) ? bits & wanted : 0;
}

void OSMemCreate(void *block, char *name, void *storage, u16 blocks, u16 size, error_t *error) { OBJECT(block) = new_pool(blocks, size); *error = OK; }
void *OSMemGet(void *block, error_t *error) { void *memory = take_block(OBJECT(block), IRQ_NO_WAIT); *error = memory ? OK : NO_BLOCK; return memory; }
void OSMemPut(void *block, void *memory, error_t *error) { give_block(memory); *error = OK; }

void OSTmrCreate(void *block, char *name, u32 first, u32 period, u16 options, void *code, void *argument, error_t *error)
{
    u8 priority = OS_CFG_TMR_TASK_PRIO < 0 ? __irq_input() & 63 : OS_CFG_TMR_TASK_PRIO;
    OBJECT(block) = new_job(run_timer, code, block, argument, options == PERIODIC, URGENCY(priority), RUNNING(priority));
    *error = OK;
}

u8 OSTmrStart(void *block, error_t *error) { start_timer(OBJECT(block)); *error = OK; return 1; }
u8 OSTmrDel(void *block, error_t *error) { stop_timer(OBJECT(block)); *error = OK; return 1; }

u8 OSTmrStop(void *block, u16 calls, void *argument, error_t *error)
{
    if (calls)
        __irq_unsupported("a timer that is stopped with a call of its function");
    return OSTmrDel(block, error);
}
