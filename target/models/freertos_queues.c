/* FreeRTOS queues, semaphores and mutexes. Creation never fails, and static buffers are not used. */
#include <irqcheck_freertos.h>

#define TO_BACK 0
#define TO_FRONT 1
#define OVERWRITE 2
#define RECURSIVE_TYPE 4

struct queue {
    struct irq_mutex mutex; /* inherits is set if the queue is a mutex, and then nothing else is used */
    u8 filled, room;        /* whether count is above zero, and below length */
    ubase count, length, size, head, tail;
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
#define IS_MUTEX(q) (known ? known == KNOWN_MUTEX : (q)->mutex.inherits)
#endif

/* Where a handle can hold only one kind of object, the call gets one more argument that says which. */
#define KNOWN u32 known
#define KNOWN_MUTEX 1
#define ITEM_SIZE(q) (known ? known - 2 : (q)->size)

/* Copies words while it can, unless pointers may lie across them. */
#define COPY(to, to_qualifier, from, from_qualifier, size) do {                         \
    size_t i = 0;                                                                       \
    for (; sizeof(void *) == 4 && i + 4 <= size; i += 4)                                \
        *(to_qualifier u32 *)(to + i) = *(from_qualifier u32 *)(from + i);              \
    for (; i < size; i++)                                                               \
        *(to_qualifier u8 *)(to + i) = *(from_qualifier u8 *)(from + i);                \
} while (0)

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
    q->head = q->tail = 0;
    set_count(q, count);
    __irq_atomic_end();
    return q;
}

/* Only the index varies here, so the checker can list the values that the result may have. */
static ubase advance(struct queue *q, unsigned index, unsigned distance)
{
    return (index + distance) % q->length;
}

static void put(struct queue *q, const u8 *item, ubase index, KNOWN)
{
    size_t size = ITEM_SIZE(q);
    u8 *slot = q->items + index * size;
    COPY(slot, , item, volatile, size);
}

static base send(struct queue *q, const void *item, int patience, base position, KNOWN)
{
    int sent = __irq_wait(&q->room, position == OVERWRITE ? IRQ_NO_WAIT : patience);
    if (position == OVERWRITE) {
        put(q, item, 0, known);
        set_count(q, 1);
        sent = 1;
    } else if (sent) {
        ubase count = q->count;
        if (item && position == TO_FRONT) {
            put(q, item, q->head = advance(q, q->head, q->length - 1), known);
        } else if (item) {
            ubase tail = q->tail;
            put(q, item, tail, known);
            q->tail = advance(q, tail, 1);
        }
        set_count(q, count + 1);
    }
    __irq_atomic_end();
    return sent;
}

static base receive(struct queue *q, u8 *item, int patience, int removes, KNOWN)
{
    int received = __irq_wait(&q->filled, patience);
    if (received && item) {
        size_t size = ITEM_SIZE(q);
        u8 *slot = q->items + q->head * size;
        COPY(item, volatile, slot, , size);
        if (removes)
            q->head = advance(q, q->head, 1);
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
    q->head = q->tail = 0;
    set_count(q, 0);
    __irq_atomic_end();
    return 1;
}

/* The read makes a handle that is null or deleted an invalid access. */
static base take_mutex(struct queue *q, ticks wait)
{
    (void)q->mutex.inherits;
    return __irq_lock(q, PATIENCE(wait), 0);
}

base xQueueGenericSend(struct queue *q, const void *item, ticks wait, base position, KNOWN)
{
    if (!item && IS_MUTEX(q))
        return __irq_unlock(q);
    return send(q, item, PATIENCE(wait), position, known);
}

base xQueueSemaphoreTake(struct queue *q, ticks wait, KNOWN)
{
    if (IS_MUTEX(q))
        return take_mutex(q, wait);
    return receive(q, 0, PATIENCE(wait), 1, known);
}

base xQueueReceive(void *q, void *item, ticks wait, KNOWN) { return receive(q, item, PATIENCE(wait), 1, known); }
base xQueuePeek(void *q, void *item, ticks wait, KNOWN) { return receive(q, item, PATIENCE(wait), 0, known); }
base xQueueTakeMutexRecursive(void *q, ticks wait) { return take_mutex(q, wait); }
base xQueueGiveMutexRecursive(void *q) { return __irq_unlock(q); }
void *xQueueGetMutexHolder(struct queue *q, KNOWN) { return IS_MUTEX(q) ? q->mutex.owner : 0; }

/* Kernels before version 10 have one function for taking, receiving and peeking. */
base xQueueGenericReceive(void *q, void *item, ticks wait, base peeks, KNOWN)
{
    return item ? receive(q, item, PATIENCE(wait), !peeks, known) : xQueueSemaphoreTake(q, wait, known);
}

base xQueueGenericSendFromISR(void *q, const void *item, base *woken, base position, KNOWN)
{
    FROM_ISR(woken);
    return send(q, item, IRQ_NO_WAIT, position, known);
}

base xQueueReceiveFromISR(void *q, void *item, base *woken, KNOWN)
{
    FROM_ISR(woken);
    return receive(q, item, IRQ_NO_WAIT, 1, known);
}

base xQueueGiveFromISR(void *q, base *woken, KNOWN) { return xQueueGenericSendFromISR(q, 0, woken, TO_BACK, known); }
base xQueuePeekFromISR(void *q, void *item, KNOWN) { CHECK_LEVEL(); return receive(q, item, IRQ_NO_WAIT, 0, known); }
ubase uxQueueMessagesWaiting(struct queue *q, KNOWN) { return IS_MUTEX(q) ? !q->mutex.owner : q->count; }
ubase uxQueueMessagesWaitingFromISR(struct queue *q) { return q->count; }
ubase uxQueueSpacesAvailable(struct queue *q) { return q->length - q->count; }
base xQueueIsQueueEmptyFromISR(struct queue *q) { return !q->filled; }
base xQueueIsQueueFullFromISR(struct queue *q) { return !q->room; }

/* The kernel's macros, for programs that declare them as functions. */
void *xQueueCreate(ubase length, ubase size) { return create(length, size, 0); }
void *xQueueCreateStatic(ubase length, ubase size) { return create(length, size, 0); }
base xQueueReset(void *q) { return xQueueGenericReset(q); }
base xQueueSend(void *q, void *item, ticks wait, KNOWN) { return send(q, item, PATIENCE(wait), TO_BACK, known); }
base xQueueSendToBack(void *q, void *item, ticks wait, KNOWN) { return send(q, item, PATIENCE(wait), TO_BACK, known); }
base xQueueSendToFront(void *q, void *item, ticks wait, KNOWN) { return send(q, item, PATIENCE(wait), TO_FRONT, known); }
base xQueueOverwrite(void *q, void *item, KNOWN) { return send(q, item, IRQ_NO_WAIT, OVERWRITE, known); }

base xQueueSendFromISR(void *q, void *item, base *woken, KNOWN)
{
    return xQueueGenericSendFromISR(q, item, woken, TO_BACK, known);
}

base xQueueSendToBackFromISR(void *q, void *item, base *woken, KNOWN)
{
    return xQueueGenericSendFromISR(q, item, woken, TO_BACK, known);
}

base xQueueSendToFrontFromISR(void *q, void *item, base *woken, KNOWN)
{
    return xQueueGenericSendFromISR(q, item, woken, TO_FRONT, known);
}

base xQueueOverwriteFromISR(void *q, void *item, base *woken, KNOWN)
{
    return xQueueGenericSendFromISR(q, item, woken, OVERWRITE, known);
}

void *xSemaphoreCreateBinary(void) { return create(1, 0, 0); }
void *xSemaphoreCreateBinaryStatic(void) { return create(1, 0, 0); }
void *xSemaphoreCreateCounting(ubase most, ubase count) { return create(most, 0, count); }
void *xSemaphoreCreateCountingStatic(ubase most, ubase count) { return create(most, 0, count); }
void *xSemaphoreCreateMutex(void) { return xQueueCreateMutex(1); }
void *xSemaphoreCreateMutexStatic(void) { return xQueueCreateMutex(1); }
void *xSemaphoreCreateRecursiveMutex(void) { return xQueueCreateMutex(RECURSIVE_TYPE); }
void *xSemaphoreCreateRecursiveMutexStatic(void) { return xQueueCreateMutex(RECURSIVE_TYPE); }
void vSemaphoreDelete(void *q) { __irq_free(q); }
base xSemaphoreTake(void *q, ticks wait, KNOWN) { return xQueueSemaphoreTake(q, wait, known); }
base xSemaphoreGive(void *q, KNOWN) { return xQueueGenericSend(q, 0, 0, TO_BACK, known); }
base xSemaphoreTakeRecursive(void *q, ticks wait) { return xQueueTakeMutexRecursive(q, wait); }
base xSemaphoreGiveRecursive(void *q) { return __irq_unlock(q); }
base xSemaphoreTakeFromISR(void *q, base *woken, KNOWN) { return xQueueReceiveFromISR(q, 0, woken, known); }
base xSemaphoreGiveFromISR(void *q, base *woken, KNOWN) { return xQueueGiveFromISR(q, woken, known); }
ubase uxSemaphoreGetCount(void *q, KNOWN) { return uxQueueMessagesWaiting(q, known); }
