/* FreeRTOS queues, semaphores and mutexes. Creation never fails, and static buffers are not used. */
#include <irqcheck_freertos.h>

#define TO_BACK 0
#define TO_FRONT 1
#define OVERWRITE 2
#define RECURSIVE_TYPE 4

struct queue {
    struct irq_mutex mutex; /* inherits is set if the queue is a mutex, and then nothing else is used */
    u8 filled, room;        /* whether count is above zero, and below length */
    ubase count, length, size, head;
    u8 items[];
};

/* A program that creates only one of the two kinds needs no test. */
#if !(USES_xQueueCreateMutex || USES_xQueueCreateMutexStatic || USES_xSemaphoreCreateMutex || \
      USES_xSemaphoreCreateMutexStatic || USES_xSemaphoreCreateRecursiveMutex || USES_xSemaphoreCreateRecursiveMutexStatic)
#define IS_MUTEX(q) 0
#elif !(USES_xQueueGenericCreate || USES_xQueueGenericCreateStatic || USES_xQueueCreateCountingSemaphore || \
        USES_xQueueCreateCountingSemaphoreStatic || USES_xSemaphoreCreateBinary || USES_xSemaphoreCreateBinaryStatic || \
        USES_xSemaphoreCreateCounting || USES_xSemaphoreCreateCountingStatic || USES_xQueueCreate || USES_xQueueCreateStatic)
#define IS_MUTEX(q) 1
#else
#define IS_MUTEX(q) ((q)->mutex.inherits)
#endif

static void set_count(struct queue *q, ubase count)
{
    q->count = count;
    q->filled = count != 0;
    q->room = count != q->length;
}

static struct queue *create(ubase length, ubase size, ubase count)
{
    struct queue *q = __irq_alloc(sizeof *q + (size_t)length * size);
    __irq_atomic_begin();
    q->mutex.inherits = 0;
    q->length = length;
    q->size = size;
    q->head = 0;
    set_count(q, count);
    __irq_atomic_end();
    return q;
}

/* Returns the index that lies distance past the head, for a distance up to the length. */
static ubase advance(struct queue *q, ubase distance)
{
    unsigned index = q->head + distance, length = q->length;
    return index - (length & -(index >= length));
}

static void put(struct queue *q, const volatile u8 *item, ubase index)
{
    size_t size = q->size;
    for (size_t i = 0; i < size; i++)
        q->items[index * size + i] = item[i];
}

static base send(struct queue *q, const void *item, int patience, base position)
{
    int sent = __irq_wait(&q->room, position == OVERWRITE ? IRQ_NO_WAIT : patience);
    if (position == OVERWRITE) {
        put(q, item, 0);
        set_count(q, 1);
        sent = 1;
    } else if (sent) {
        ubase count = q->count;
        if (item && position == TO_FRONT)
            put(q, item, q->head = advance(q, q->length - 1));
        else if (item)
            put(q, item, advance(q, count));
        set_count(q, count + 1);
    }
    __irq_atomic_end();
    return sent;
}

static base receive(struct queue *q, volatile u8 *item, int patience, int removes)
{
    int received = __irq_wait(&q->filled, patience);
    if (received && item) {
        size_t size = q->size, start = q->head * size;
        for (size_t i = 0; i < size; i++)
            item[i] = q->items[start + i];
        if (removes)
            q->head = advance(q, 1);
    }
    if (received && removes)
        set_count(q, q->count - 1);
    __irq_atomic_end();
    return received;
}

void *xQueueGenericCreate(ubase length, ubase size) { return create(length, size, 0); }
void *xQueueGenericCreateStatic(ubase length, ubase size) { return create(length, size, 0); }
void *xQueueCreateCountingSemaphore(ubase most, ubase count) { return create(most, 0, count); }
void *xQueueCreateCountingSemaphoreStatic(ubase most, ubase count) { return create(most, 0, count); }

void *xQueueCreateMutex(u8 type)
{
    struct irq_mutex *mutex = __irq_alloc(sizeof(struct queue));
    __irq_set_bits(mutex, 8, -1, 0);
    mutex->inherits = 1;
    mutex->recursive = type == RECURSIVE_TYPE;
    return mutex;
}

void *xQueueCreateMutexStatic(u8 type) { return xQueueCreateMutex(type); }
void vQueueDelete(void *q) { __irq_free(q); }
void vQueueAddToRegistry(void) {}
void vQueueUnregisterQueue(void) {}

base xQueueGenericReset(struct queue *q)
{
    __irq_atomic_begin();
    set_count(q, 0);
    __irq_atomic_end();
    return 1;
}

/* The read makes a handle that is null or deleted an invalid access. */
base __model_take_mutex(struct queue *q, ticks wait)
{
    (void)q->mutex.inherits;
    return __irq_lock(q, PATIENCE(wait), 0);
}

base __model_give_mutex(struct queue *q) { return __irq_unlock(q); }

base xQueueGenericSend(struct queue *q, const void *item, ticks wait, base position)
{
    if (!item && IS_MUTEX(q))
        return __model_give_mutex(q);
    return send(q, item, PATIENCE(wait), position);
}

base xQueueSemaphoreTake(struct queue *q, ticks wait)
{
    if (IS_MUTEX(q))
        return __model_take_mutex(q, wait);
    return receive(q, 0, PATIENCE(wait), 1);
}

base xQueueReceive(void *q, void *item, ticks wait) { return receive(q, item, PATIENCE(wait), 1); }
base xQueuePeek(void *q, void *item, ticks wait) { return receive(q, item, PATIENCE(wait), 0); }
base xQueueTakeMutexRecursive(void *q, ticks wait) { return __model_take_mutex(q, wait); }
base xQueueGiveMutexRecursive(void *q) { return __irq_unlock(q); }
void *xQueueGetMutexHolder(struct queue *q) { return IS_MUTEX(q) ? q->mutex.owner : 0; }

/* Kernels before version 10 have one function for taking, receiving and peeking. */
base xQueueGenericReceive(void *q, void *item, ticks wait, base peeks)
{
    return item ? receive(q, item, PATIENCE(wait), !peeks) : xQueueSemaphoreTake(q, wait);
}

base xQueueGenericSendFromISR(void *q, const void *item, base *woken, base position)
{
    MAY_WAKE(woken);
    return send(q, item, IRQ_NO_WAIT, position);
}

base xQueueReceiveFromISR(void *q, void *item, base *woken)
{
    MAY_WAKE(woken);
    return receive(q, item, IRQ_NO_WAIT, 1);
}

base xQueueGiveFromISR(void *q, base *woken) { return xQueueGenericSendFromISR(q, 0, woken, TO_BACK); }
base xQueuePeekFromISR(void *q, void *item) { return receive(q, item, IRQ_NO_WAIT, 0); }
ubase uxQueueMessagesWaiting(struct queue *q) { return IS_MUTEX(q) ? !q->mutex.owner : q->count; }
ubase uxQueueMessagesWaitingFromISR(struct queue *q) { return q->count; }
ubase uxQueueSpacesAvailable(struct queue *q) { return q->length - q->count; }
base xQueueIsQueueEmptyFromISR(struct queue *q) { return !q->filled; }
base xQueueIsQueueFullFromISR(struct queue *q) { return !q->room; }

/* The kernel's macros, for programs that declare them as functions. */
void *xQueueCreate(ubase length, ubase size) { return create(length, size, 0); }
void *xQueueCreateStatic(ubase length, ubase size) { return create(length, size, 0); }
base xQueueReset(void *q) { return xQueueGenericReset(q); }
base xQueueSend(void *q, void *item, ticks wait) { return send(q, item, PATIENCE(wait), TO_BACK); }
base xQueueSendToBack(void *q, void *item, ticks wait) { return send(q, item, PATIENCE(wait), TO_BACK); }
base xQueueSendToFront(void *q, void *item, ticks wait) { return send(q, item, PATIENCE(wait), TO_FRONT); }
base xQueueOverwrite(void *q, void *item) { return send(q, item, IRQ_NO_WAIT, OVERWRITE); }
base xQueueSendFromISR(void *q, void *item, base *woken) { return xQueueGenericSendFromISR(q, item, woken, TO_BACK); }
base xQueueSendToBackFromISR(void *q, void *item, base *woken) { return xQueueGenericSendFromISR(q, item, woken, TO_BACK); }
base xQueueSendToFrontFromISR(void *q, void *item, base *woken) { return xQueueGenericSendFromISR(q, item, woken, TO_FRONT); }
base xQueueOverwriteFromISR(void *q, void *item, base *woken) { return xQueueGenericSendFromISR(q, item, woken, OVERWRITE); }
void *xSemaphoreCreateBinary(void) { return create(1, 0, 0); }
void *xSemaphoreCreateBinaryStatic(void) { return create(1, 0, 0); }
void *xSemaphoreCreateCounting(ubase most, ubase count) { return create(most, 0, count); }
void *xSemaphoreCreateCountingStatic(ubase most, ubase count) { return create(most, 0, count); }
void *xSemaphoreCreateMutex(void) { return xQueueCreateMutex(1); }
void *xSemaphoreCreateMutexStatic(void) { return xQueueCreateMutex(1); }
void *xSemaphoreCreateRecursiveMutex(void) { return xQueueCreateMutex(RECURSIVE_TYPE); }
void *xSemaphoreCreateRecursiveMutexStatic(void) { return xQueueCreateMutex(RECURSIVE_TYPE); }
void vSemaphoreDelete(void *q) { __irq_free(q); }
base xSemaphoreTake(void *q, ticks wait) { return xQueueSemaphoreTake(q, wait); }
base xSemaphoreGive(void *q) { return xQueueGenericSend(q, 0, 0, TO_BACK); }
base xSemaphoreTakeRecursive(void *q, ticks wait) { return xQueueTakeMutexRecursive(q, wait); }
base xSemaphoreGiveRecursive(void *q) { return __irq_unlock(q); }
base xSemaphoreTakeFromISR(void *q, base *woken) { return xQueueReceiveFromISR(q, 0, woken); }
base xSemaphoreGiveFromISR(void *q, base *woken) { return xQueueGiveFromISR(q, woken); }
ubase uxSemaphoreGetCount(void *q) { return uxQueueMessagesWaiting(q); }
