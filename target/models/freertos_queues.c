/* FreeRTOS queues, semaphores and mutexes. Static buffers are not used. */
#include <irqcheck_freertos.h>

#define RECURSIVE_TYPE 4
#define ITEM_SIZE(q) KNOWN_SIZE(q, 1)

/* A program that creates only one of the two kinds needs no test. */
#if !USES_MUTEXES
#define IS_MUTEX(q) 0
#elif !USES_QUEUES
#define IS_MUTEX(q) 1
#else
#define IS_MUTEX(q) (known ? known <= KNOWN_MUTEX : ((struct irq_mutex *)(q))->inherits)
#endif

void *xQueueGenericCreate(ubase length, ubase size) { creating(); return new_queue(length, size, 0); }
void *xQueueGenericCreateStatic(ubase length, ubase size) { return xQueueGenericCreate(length, size); }
void *xQueueCreateCountingSemaphore(ubase most, ubase count) { creating(); return new_semaphore(most, count); }
void *xQueueCreateCountingSemaphoreStatic(ubase most, ubase count) { return xQueueCreateCountingSemaphore(most, count); }
void *xQueueCreateMutex(u8 type) { creating(); return new_mutex(sizeof(struct queue), type == RECURSIVE_TYPE, 1); }
void *xQueueCreateMutexStatic(u8 type) { return xQueueCreateMutex(type); }
void vQueueDelete(void *q) { __irq_free(q); }
void vQueueAddToRegistry(void) {}
void vQueueUnregisterQueue(void) {}
base xQueueGenericReset(void *q) { from_task(); reset_queue(q, 0); return 1; }
base xQueueTakeMutexRecursive(void *q, ticks wait, KNOWN) { from_task(); return take_mutex(q, PATIENCE(wait), known != SOLE_MUTEX); }
base xQueueGiveMutexRecursive(void *q, KNOWN) { from_task(); return release(q, known != SOLE_MUTEX); }

base xQueueGenericSend(void *q, const void *item, ticks wait, base position, KNOWN)
{
    if (!item && IS_MUTEX(q))
        return xQueueGiveMutexRecursive(q, known);
    from_task();
    return enqueue(q, item, ITEM_SIZE(q), PATIENCE(wait), position);
}

base xQueueSemaphoreTake(void *q, ticks wait, KNOWN)
{
    if (IS_MUTEX(q))
        return xQueueTakeMutexRecursive(q, wait, known);
    from_task();
    return take(q, PATIENCE(wait));
}

/* Kernels before version 10 have this one function for taking, receiving and peeking. */
base xQueueGenericReceive(void *q, void *item, ticks wait, base peeks, KNOWN)
{
    if (!item && !peeks)
        return xQueueSemaphoreTake(q, wait, known);
    from_task();
    return receive_part(q, item, ITEM_SIZE(q), ITEM_SIZE(q), PATIENCE(wait), !peeks);
}

base xQueueReceive(void *q, void *item, ticks wait, KNOWN) { from_task(); return dequeue(q, item, ITEM_SIZE(q), PATIENCE(wait)); }
base xQueuePeek(void *q, void *item, ticks wait, KNOWN) { return xQueueGenericReceive(q, item, wait, 1, known); }
void *xQueueGetMutexHolder(struct irq_mutex *q, KNOWN) { return IS_MUTEX(q) ? q->owner : 0; }

/* Only a task can own a mutex, and the kernel asserts that no handler gives one that is owned. */
base xQueueGenericSendFromISR(struct irq_mutex *q, const void *item, base *woken, base position, KNOWN)
{
    if (!item && IS_MUTEX(q)) {
        __irq_assert(!q->owner, "a handler does not give a mutex that a task holds");
        return 0;
    }
    from_isr(woken);
    return enqueue(q, item, ITEM_SIZE(q), IRQ_NO_WAIT, position);
}

base xQueueReceiveFromISR(void *q, void *item, base *woken, KNOWN)
{
    if (!item && IS_MUTEX(q)) {
        __irq_assert(0, "a handler does not take a mutex");
        return 0;
    }
    from_isr(woken);
    return dequeue(q, item, ITEM_SIZE(q), IRQ_NO_WAIT);
}

base xQueueGiveFromISR(void *q, base *woken, KNOWN) { return xQueueGenericSendFromISR(q, 0, woken, TO_BACK, known); }
base xQueuePeekFromISR(void *q, void *item, KNOWN) { check_level(); return receive_part(q, item, ITEM_SIZE(q), ITEM_SIZE(q), IRQ_NO_WAIT, 0); }
ubase uxQueueMessagesWaitingFromISR(struct queue *q, KNOWN) { return IS_MUTEX(q) ? !q->mutex.lock.owner : q->count; }
ubase uxQueueMessagesWaiting(void *q, KNOWN) { from_task(); return uxQueueMessagesWaitingFromISR(q, known); }
ubase uxQueueSpacesAvailable(void *q) { from_task(); return room_of(q); }
base xQueueIsQueueEmptyFromISR(struct queue *q) { return !q->filled; }
base xQueueIsQueueFullFromISR(struct queue *q) { return !q->room; }

/* The kernel's macros, for programs that declare them as functions. */
void *xQueueCreate(ubase length, ubase size) { return xQueueGenericCreate(length, size); }
void *xQueueCreateStatic(ubase length, ubase size) { return xQueueGenericCreate(length, size); }
base xQueueReset(void *q) { return xQueueGenericReset(q); }
base xQueueSend(void *q, void *item, ticks wait, KNOWN) { from_task(); return enqueue(q, item, ITEM_SIZE(q), PATIENCE(wait), TO_BACK); }
base xQueueSendToBack(void *q, void *item, ticks wait, KNOWN) { return xQueueSend(q, item, wait, known); }
base xQueueSendToFront(void *q, void *item, ticks wait, KNOWN) { return xQueueGenericSend(q, item, wait, TO_FRONT, known); }
base xQueueOverwrite(void *q, void *item, KNOWN) { return xQueueGenericSend(q, item, 0, OVERWRITE, known); }
base xQueueSendFromISR(void *q, void *item, base *woken, KNOWN) { return xQueueGenericSendFromISR(q, item, woken, TO_BACK, known); }
base xQueueSendToBackFromISR(void *q, void *item, base *woken, KNOWN) { return xQueueSendFromISR(q, item, woken, known); }
base xQueueSendToFrontFromISR(void *q, void *item, base *woken, KNOWN) { return xQueueGenericSendFromISR(q, item, woken, TO_FRONT, known); }
base xQueueOverwriteFromISR(void *q, void *item, base *woken, KNOWN) { return xQueueGenericSendFromISR(q, item, woken, OVERWRITE, known); }
void *xSemaphoreCreateBinary(void) { return xQueueCreateCountingSemaphore(1, 0); }
void *xSemaphoreCreateBinaryStatic(void) { return xQueueCreateCountingSemaphore(1, 0); }
void *xSemaphoreCreateCounting(ubase most, ubase count) { return xQueueCreateCountingSemaphore(most, count); }
void *xSemaphoreCreateCountingStatic(ubase most, ubase count) { return xQueueCreateCountingSemaphore(most, count); }
void *xSemaphoreCreateMutex(void) { return xQueueCreateMutex(1); }
void *xSemaphoreCreateMutexStatic(void) { return xQueueCreateMutex(1); }
void *xSemaphoreCreateRecursiveMutex(void) { return xQueueCreateMutex(RECURSIVE_TYPE); }
void *xSemaphoreCreateRecursiveMutexStatic(void) { return xQueueCreateMutex(RECURSIVE_TYPE); }
void vSemaphoreDelete(void *q) { __irq_free(q); }
base xSemaphoreTake(void *q, ticks wait, KNOWN) { return xQueueSemaphoreTake(q, wait, known); }
base xSemaphoreGive(void *q, KNOWN) { return xQueueGenericSend(q, 0, 0, TO_BACK, known); }
base xSemaphoreTakeRecursive(void *q, ticks wait, KNOWN) { return xQueueTakeMutexRecursive(q, wait, known); }
base xSemaphoreGiveRecursive(void *q, KNOWN) { return xQueueGiveMutexRecursive(q, known); }
base xSemaphoreTakeFromISR(void *q, base *woken, KNOWN) { return xQueueReceiveFromISR(q, 0, woken, known); }
base xSemaphoreGiveFromISR(void *q, base *woken, KNOWN) { return xQueueGiveFromISR(q, woken, known); }
void *xSemaphoreGetMutexHolder(void *q, KNOWN) { return xQueueGetMutexHolder(q, known); }
ubase uxSemaphoreGetCount(void *q, KNOWN) { return uxQueueMessagesWaiting(q, known); }
