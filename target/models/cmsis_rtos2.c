/* CMSIS-RTOS2, for a program that comes without the source of its wrapper. The objects are those of FreeRTOS. */
#include <irqcheck_freertos.h>

enum { OK, TIMED_OUT = -2, UNAVAILABLE = -3 };
enum { NORMAL_PRIORITY = 24, RECURSIVE = 1, INHERITS = 2, WAIT_ALL = 1, NO_CLEAR = 2 };

struct attributes { const char *name; u32 bits; void *block; u32 block_size; void *stack; u32 stack_size, priority; };

#define STATUS(done, wait) ((done) ? OK : (wait) ? TIMED_OUT : UNAVAILABLE)

/* Begins a call that a handler may make too. */
#define FROM_ANYWHERE() (__irq_self() ? from_task() : check_level())

int osKernelInitialize(void) { return OK; }
int osKernelStart(void) { run_scheduler(); return OK; }
int osKernelGetState(void) { return BYTE(STOPPED) ? 1 : scheduler_locks() ? 3 : 2; }
u32 osKernelGetTickCount(void) { return __irq_input(); }
u32 osKernelGetSysTimerCount(void) { return __irq_input(); }
u32 osKernelGetTickFreq(void) { return __irq_input() | 1; }
u32 osKernelGetSysTimerFreq(void) { return __irq_input() | 1; }

/* The lock does not count. */
int osKernelRestoreLock(int locked) { IN_TASK(); __irq_set_bits((void *)SUSPENDED, 1, 0x7F, locked); return locked; }
int osKernelLock(void) { int locked = scheduler_locks(); osKernelRestoreLock(1); return locked; }
int osKernelUnlock(void) { int locked = scheduler_locks(); osKernelRestoreLock(0); return locked; }

void *osThreadNew(void *code, void *argument, const struct attributes *attributes)
{
    u16 priority = attributes ? attributes->priority : 0;
    creating();
    return start_task(code, argument, priority + !priority * NORMAL_PRIORITY);
}

void *osThreadGetId(void) { return __irq_self(); }
int osThreadGetPriority(struct task *task) { return task->record.priority; }
int osThreadSetPriority(void *task, u16 priority) { from_task(); change_priority(task, priority); return OK; }
int osThreadYield(void) { IN_TASK(); yield(); return OK; }
int osThreadSuspend(void *task) { from_task(); suspend_waiter(task); return OK; }
int osThreadResume(void *task) { from_task(); resume(task); return OK; }
int osThreadTerminate(void *task) { from_task(); delete_task(task); return OK; }
int osThreadDetach(void) { return OK; }
void osThreadExit(void) { exit_task(); }
int osThreadJoin(struct irq_task *task) { await(&task->done, IRQ_FOREVER); finish(IRQ_FOREVER); return OK; }
u32 osThreadGetStackSpace(void) { return __irq_input(); }
int osDelay(u32 wait) { from_task(); delay(wait != 0); return OK; }
int osDelayUntil(u32 time) { return osDelay(1); }

void *osEventFlagsNew(void) { creating(); return new_flags(0); }
int osEventFlagsDelete(void *group) { __irq_free(group); return OK; }
u32 osEventFlagsGet(void *group) { return clear_flags(group, 0); }

u32 osEventFlagsWait(void *group, u32 wanted, u32 options, u32 wait)
{
    u8 mode = (options & WAIT_ALL) * ALL | !(options & NO_CLEAR) * CONSUMES;
    FROM_ANYWHERE();
    u32 bits = await_flags(group, wanted, mode, PATIENCE(wait));
    return SATISFIES(bits, wanted, mode) ? bits : STATUS(0, wait);
}

/* Under FreeRTOS a handler leaves the change to the timer task. */
u32 osEventFlagsSet(void *group, u32 set)
{
    FROM_ANYWHERE();
    if (MAY_BE_RTX || __irq_self())
        return set_flags(group, -1, set);
    pend(set_flags_later, group, (void *)set);
    return osEventFlagsGet(group) | set;
}

u32 osEventFlagsClear(void *group, u32 clear)
{
    FROM_ANYWHERE();
    if (MAY_BE_RTX || __irq_self())
        return clear_flags(group, clear);
    pend(clear_flags_later, group, (void *)clear);
    return osEventFlagsGet(group);
}

u32 osThreadFlagsSet(struct task *task, u32 set) { FROM_ANYWHERE(); return set_flags(&task->flags, -1, set); }
u32 osThreadFlagsClear(u32 clear) { from_task(); return clear_flags(&SELF->flags, clear); }
u32 osThreadFlagsGet(void) { return osThreadFlagsClear(0); }
u32 osThreadFlagsWait(u32 wanted, u32 options, u32 wait) { IN_TASK(); return osEventFlagsWait(&SELF->flags, wanted, options, wait); }

void *osMutexNew(const struct attributes *attributes)
{
    u32 bits = attributes ? attributes->bits : 0;
    creating();
    return new_mutex(sizeof(struct queue), bits & RECURSIVE, !MAY_BE_RTX || bits & INHERITS);
}

int osMutexAcquire(void *m, u32 wait, KNOWN) { from_task(); return STATUS(take_mutex(m, PATIENCE(wait), known != SOLE_MUTEX), wait); }
int osMutexRelease(void *m, KNOWN) { from_task(); return STATUS(release(m, known != SOLE_MUTEX), 0); }
void *osMutexGetOwner(struct irq_mutex *m) { return m->owner; }
int osMutexDelete(void *m) { __irq_free(m); return OK; }

void *osSemaphoreNew(u32 most, u32 count) { creating(); return new_semaphore(most, count); }
int osSemaphoreAcquire(void *s, u32 wait) { FROM_ANYWHERE(); return STATUS(take(s, PATIENCE(wait)), wait); }
int osSemaphoreRelease(void *s) { FROM_ANYWHERE(); return STATUS(give(s), 0); }
u32 osSemaphoreGetCount(void *s) { return count_of(s); }
int osSemaphoreDelete(void *s) { __irq_free(s); return OK; }

void *osMessageQueueNew(u32 length, u32 size) { creating(); return new_queue(length, size, 0); }

/* FreeRTOS ignores the priority of a message, and RTX sorts by it. */
int osMessageQueuePut(void *q, const void *item, u8 priority, u32 wait, KNOWN)
{
    FROM_ANYWHERE();
    int position = MAY_BE_RTX && priority && __irq_input() & 1 ? TO_FRONT : TO_BACK;
    return STATUS(enqueue(q, item, KNOWN_SIZE(q, 1), PATIENCE(wait), position), wait);
}

int osMessageQueueGet(void *q, void *item, volatile u8 *priority, u32 wait, KNOWN)
{
    FROM_ANYWHERE();
    int received = dequeue(q, item, KNOWN_SIZE(q, 1), PATIENCE(wait));
    if (MAY_BE_RTX && received && priority)
        *priority = __irq_input();
    return STATUS(received, wait);
}

u32 osMessageQueueGetCount(void *q) { return count_of(q); }
u32 osMessageQueueGetSpace(void *q) { return room_of(q); }
u32 osMessageQueueGetCapacity(struct queue *q) { return q->length; }
u32 osMessageQueueGetMsgSize(struct queue *q) { return q->size; }
int osMessageQueueReset(void *q) { from_task(); reset_queue(q, 0); return OK; }
int osMessageQueueDelete(void *q) { __irq_free(q); return OK; }

void *osMemoryPoolNew(u32 blocks, u32 size) { creating(); return new_pool(blocks, size); }
void *osMemoryPoolAlloc(void *pool, u32 wait) { FROM_ANYWHERE(); return take_block(pool, PATIENCE(wait)); }
int osMemoryPoolFree(void *pool, void *block) { FROM_ANYWHERE(); give_block(block); return OK; }
u32 osMemoryPoolGetCount(void *pool) { return room_of(pool); }
u32 osMemoryPoolGetSpace(void *pool) { return count_of(pool); }

void *osTimerNew(void *code, u8 periodic, void *argument) { creating(); return new_callback(run_timer, code, argument, 0, periodic); }
int osTimerStart(void *timer) { from_task(); start_timer(timer); return OK; }
int osTimerStop(void *timer) { from_task(); return STATUS(stop_timer(timer), 0); }
int osTimerDelete(void *timer) { osTimerStop(timer); return OK; }
u32 osTimerIsRunning(void *timer) { return is_running(timer); }
