/* uC/OS-II, in which a task is named by its priority. */
#define KEEPS_PRIORITY 1
#include <irqcheck_ucos.h>

enum { OK, TIMED_OUT = 10, BOX_FULL = 20, FULL = 30, EMPTY, NO_TASK = 67, NO_BLOCK = 93, NOT_OWNER = 100, NOT_READY = 112 };
enum { OWN = 0xFF, NO_CEILING = 0xFF, SET_ALL = 2, SET_ANY, CONSUME = 0x80, PERIODIC = 2 };

#define error_t volatile u8
#define STATUS(done, failure) ((done) ? OK : (failure))
#define TASK(priority) ((priority) == OWN ? SELF : tasks[priority])

extern void App_TimeTickHook(void), App_TaskIdleHook(void);
static struct task *tasks[OS_LOWEST_PRIO + 1];

void OSInit(void) {}
void OSStatInit(void) { delay(1); }
u16 OSVersion(void) { return __irq_input(); }

void OSStart(void)
{
    start_scheduler();
#if NAMES_App_TaskIdleHook
    for (;;)
        App_TaskIdleHook();
#endif
    idle();
}

void OSTimeTick(void)
{
#if NAMES_App_TimeTickHook
    App_TimeTickHook();
#endif
}

void OS_CPU_SysTickHandler(void) { OSTimeTick(); }

#if NAMES_App_TimeTickHook && !USES_OSTimeTick && !USES_OS_CPU_SysTickHandler
extern void __model_tick(void) { OSTimeTick(); }
#endif

void OSSchedLock(void) { if (__irq_self() && !BYTE(STOPPED)) lock_scheduler(); }
void OSSchedUnlock(void) { if (__irq_self()) unlock_scheduler(); }
void OSTimeDly(u32 wait) { sleep_unless_locked(wait != 0); }
u8 OSTimeDlyHMSM(u8 hours, u8 minutes, u8 seconds, u16 milliseconds) { OSTimeDly(hours | minutes | seconds | milliseconds); return OK; }
u8 OSTimeDlyResume(void) { return OK; }
u32 OSTimeGet(void) { return __irq_input(); }
void OSTimeSet(void) {}

u8 OSTaskCreate(void *code, void *argument, void *stack, u8 priority)
{
    __irq_atomic_begin();
    tasks[priority] = start_task(code, argument, URGENCY(priority));
    __irq_atomic_end();
    return OK;
}

u8 OSTaskCreateExt(void *code, void *argument, void *stack, u8 priority) { return OSTaskCreate(code, argument, stack, priority); }
void OSTaskNameSet(u8 priority, char *name, error_t *error) { *error = OK; }

/* A call that names a task that does not exist only fails. */
#define WITH_TASK(priority, call) struct task *task = TASK(priority); if (task) call; return STATUS(task, NO_TASK)

u8 OSTaskDel(u8 priority) { WITH_TASK(priority, delete_task(task)); }
u8 OSTaskSuspend(u8 priority) { WITH_TASK(priority, suspend(task)); }
u8 OSTaskResume(u8 priority) { WITH_TASK(priority, resume(task)); }
u8 OSTaskChangePrio(u8 old, u8 priority) { WITH_TASK(old, set_priority(tasks[priority] = task, URGENCY(priority), URGENCY(priority))); }

void *OSMutexCreate(u8 ceiling, error_t *error)
{
    struct mutex *m = new_mutex(sizeof *m, 0, ceiling != NO_CEILING);
    m->ceiling = URGENCY(ceiling);
    *error = OK;
    return m;
}

void OSMutexPend(void *m, u32 wait, error_t *error) { *error = STATUS(take_mutex(m, WAIT(wait), 1), TIMED_OUT); }
u8 OSMutexAccept(void *m, error_t *error) { *error = OK; return take_mutex(m, IRQ_NO_WAIT, 1); }
u8 OSMutexPost(void *m) { return STATUS(give_mutex(m, 1), NOT_OWNER); }
void OSEventNameSet(void *event, char *name, error_t *error) { *error = OK; }

void *OSSemCreate(u16 count) { return new_semaphore(0xFFFE, count); }
void OSSemPend(void *s, u32 wait, error_t *error) { *error = STATUS(take(s, unless_locked(WAIT(wait))), TIMED_OUT); }
u16 OSSemAccept(void *s) { return take(s, IRQ_NO_WAIT) ? count_of(s) + 1 : 0; }
u8 OSSemPost(void *s) { give(s); return OK; }
void OSSemSet(void *s, u16 count, error_t *error) { reset_queue(s, count); *error = OK; }

static void *receive_from(void *q, int patience, error_t *error, u8 failure)
{
    void *message = 0;
    *error = STATUS(dequeue(q, &message, sizeof message, patience), failure);
    return message;
}

void *OSQCreate(void *storage, u16 length) { return new_queue(length, sizeof(void *), 0); }
u8 OSQPost(void *q, void *message) { return STATUS(enqueue(q, &message, sizeof message, IRQ_NO_WAIT, TO_BACK), FULL); }
u8 OSQPostFront(void *q, void *message) { return STATUS(enqueue(q, &message, sizeof message, IRQ_NO_WAIT, TO_FRONT), FULL); }
void *OSQPend(void *q, u32 wait, error_t *error) { return receive_from(q, unless_locked(WAIT(wait)), error, TIMED_OUT); }
void *OSQAccept(void *q, error_t *error) { return receive_from(q, IRQ_NO_WAIT, error, EMPTY); }
u8 OSQFlush(void *q) { reset_queue(q, 0); return OK; }

u8 OSMboxPost(void *box, void *message) { return STATUS(OSQPost(box, message) == OK, BOX_FULL); }
void *OSMboxCreate(void *message) { void *box = OSQCreate(0, 1); if (message) OSQPost(box, message); return box; }
void *OSMboxPend(void *box, u32 wait, error_t *error) { return OSQPend(box, wait, error); }
void *OSMboxAccept(void *box) { u8 error; return OSQAccept(box, &error); }

static u32 await_bits(void *group, u32 wanted, u8 type, int patience, error_t *error, u8 failure)
{
    u8 mode = ((type & ~CONSUME) == SET_ALL) * ALL | !!(type & CONSUME) * CONSUMES;
    if ((type & ~CONSUME) < SET_ALL)
        __irq_unsupported("a wait for flags to be clear");
    u32 bits = await_flags(group, wanted, mode, patience);
    *error = STATUS(SATISFIES(bits, wanted, mode), failure);
    return SATISFIES(bits, wanted, mode) ? bits & wanted : 0;
}

void *OSFlagCreate(u32 bits, error_t *error) { *error = OK; return new_flags(bits); }
u32 OSFlagPend(void *group, u32 wanted, u8 type, u32 wait, error_t *error) { return await_bits(group, wanted, type, WAIT(wait), error, TIMED_OUT); }
u32 OSFlagAccept(void *group, u32 wanted, u8 type, error_t *error) { return await_bits(group, wanted, type, IRQ_NO_WAIT, error, NOT_READY); }
u32 OSFlagPost(void *group, u32 bits, u8 sets, error_t *error) { *error = OK; return sets ? set_flags(group, -1, bits) : clear_flags(group, bits) & ~bits; }
u32 OSFlagQuery(void *group, error_t *error) { *error = OK; return clear_flags(group, 0); }

void *OSMemCreate(void *storage, u32 blocks, u32 size, error_t *error) { *error = OK; return new_pool(blocks, size); }
void *OSMemGet(void *pool, error_t *error) { void *memory = take_block(pool, IRQ_NO_WAIT); *error = STATUS(memory, NO_BLOCK); return memory; }
u8 OSMemPut(void *pool, void *memory) { give_block(memory); return OK; }

void *OSTmrCreate(u32 first, u32 period, u8 option, void *code, void *argument, char *name, error_t *error)
{
    u16 urgency = URGENCY(OS_TASK_TMR_PRIO < 0 ? __irq_input() & 63 : OS_TASK_TMR_PRIO);
    __irq_atomic_begin();
    struct job *timer = new_job(run_timer, code, 0, argument, option == PERIODIC, urgency, urgency);
    timer->task.arguments[0] = timer;
    __irq_atomic_end();
    *error = OK;
    return timer;
}

u8 OSTmrStart(void *timer, error_t *error) { start_timer(timer); *error = OK; return 1; }
u8 OSTmrDel(void *timer, error_t *error) { stop_timer(timer); *error = OK; return 1; }
u8 OSTmrSignal(void) { return OK; }

u8 OSTmrStop(void *timer, u8 calls, void *argument, error_t *error)
{
    if (calls)
        __irq_unsupported("a timer that is stopped with a call of its function");
    return OSTmrDel(timer, error);
}
