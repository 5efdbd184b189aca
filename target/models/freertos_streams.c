/* FreeRTOS stream and message buffers. Nothing guards the two indices, so two senders race for one
 * and two receivers for the other, as in the kernel. */
#include <irqcheck_freertos.h>

enum { STREAM, MESSAGES, BATCHES };

/* A message starts with its length, of which two bytes are kept. */
#define HEADER(s) (((s)->type == MESSAGES) * sizeof(size_t))
#define AT(s, index) (s)->bytes[(index) % ((s)->length + 1)]

struct stream {
    volatile size_t head, tail;
    size_t count, length, trigger, needed;
    struct task *receiver; /* that waits for a notification */
    u8 type, fits;         /* whether the needed room is there */
    u8 bytes[];
};

static void add_count(struct stream *s, size_t added)
{
    s->count += added;
    s->fits = s->length - s->count >= s->needed;
}

static size_t send_bytes(struct stream *s, const volatile u8 *data, size_t size, int patience)
{
    size_t header = HEADER(s), needed = size + header;
    __irq_atomic_begin();
    s->needed = needed <= s->length ? needed : header ? 0 : s->length;
    add_count(s, 0);
    __irq_atomic_end();
    sleep_on(&s->fits, patience);
    size_t room = s->length - s->count;
    finish(patience);
    if (room < needed)
        size = header ? 0 : room;
    if (!size)
        return 0;
    size_t head = s->head;
    if (header) {
        AT(s, head) = size;
        AT(s, head + 1) = size >> 8;
    }
    for (size_t i = 0; i < size; i++)
        AT(s, head + header + i) = data[i];
    s->head = (head + header + size) % (s->length + 1);
    __irq_atomic_begin();
    add_count(s, header + size);
    if (s->receiver && s->count >= s->trigger)
        s->receiver->slots[0].pending = 1;
    __irq_atomic_end();
    return size;
}

static size_t next_length(struct stream *s, size_t tail) { return AT(s, tail) | AT(s, tail + 1) << 8; }

static size_t receive_bytes(struct stream *s, volatile u8 *data, size_t most, int patience)
{
    size_t header = HEADER(s), least = s->type == BATCHES ? s->trigger : header;
    __irq_atomic_begin();
    if (patience != IRQ_NO_WAIT && s->count <= least) {
        SELF->slots[0].pending = 0;
        s->receiver = SELF;
        __irq_atomic_end();
        sleep_on(&SELF->slots[0].pending, patience);
        SELF->slots[0].pending = 0;
        s->receiver = 0;
    }
    size_t size = s->count;
    finish(patience);
    if (size <= least)
        return 0;
    size_t tail = s->tail;
    if (header && (size = next_length(s, tail)) > most)
        return 0;
    size = size < most ? size : most;
    for (size_t i = 0; i < size; i++)
        data[i] = AT(s, tail + header + i);
    s->tail = (tail + header + size) % (s->length + 1);
    __irq_atomic_begin();
    add_count(s, -header - size);
    __irq_atomic_end();
    return size;
}

void *xStreamBufferGenericCreate(size_t length, size_t trigger, base type)
{
    creating();
    struct stream *s = __irq_alloc(sizeof *s + length + 1);
    *(size_t *)&s->head = *(size_t *)&s->tail = s->count = 0;
    s->length = length;
    s->trigger = trigger + !trigger;
    s->receiver = 0;
    s->type = type;
    return s;
}

/* One byte of the program's storage stays empty. */
void *xStreamBufferGenericCreateStatic(size_t length, size_t trigger, base type) { return xStreamBufferGenericCreate(length - 1, trigger, type); }
void vStreamBufferDelete(void *s) { __irq_free(s); }
size_t xStreamBufferSend(void *s, void *data, size_t size, ticks wait) { from_task(); return send_bytes(s, data, size, PATIENCE(wait)); }
size_t xStreamBufferReceive(void *s, void *data, size_t most, ticks wait) { from_task(); return receive_bytes(s, data, most, PATIENCE(wait)); }
size_t xStreamBufferSendFromISR(void *s, void *data, size_t size, base *woken) { from_isr(woken); return send_bytes(s, data, size, IRQ_NO_WAIT); }
size_t xStreamBufferReceiveFromISR(void *s, void *data, size_t most, base *woken) { from_isr(woken); return receive_bytes(s, data, most, IRQ_NO_WAIT); }
size_t xStreamBufferBytesAvailable(struct stream *s) { return s->count; }
size_t xStreamBufferSpacesAvailable(struct stream *s) { return s->length - s->count; }
size_t xStreamBufferNextMessageLengthBytes(struct stream *s) { return HEADER(s) && s->count ? next_length(s, s->tail) : 0; }
base xStreamBufferIsEmpty(struct stream *s) { return !s->count; }
base xStreamBufferIsFull(struct stream *s) { return s->length - s->count <= HEADER(s); }
base xStreamBufferSetTriggerLevel(struct stream *s, size_t trigger) { return trigger <= s->length && (s->trigger = trigger + !trigger); }

base xStreamBufferReset(struct stream *s)
{
    from_task();
    __irq_atomic_begin();
    base unused = !s->receiver;
    if (unused)
        s->head = s->tail = s->count = 0;
    __irq_atomic_end();
    return unused;
}

/* The kernel's macros, for programs that declare them as functions. */
void *xStreamBufferCreate(size_t length, size_t trigger) { return xStreamBufferGenericCreate(length, trigger, STREAM); }
void *xMessageBufferCreate(size_t length) { return xStreamBufferGenericCreate(length, 0, MESSAGES); }
size_t xMessageBufferSend(void *s, void *data, size_t size, ticks wait) { return xStreamBufferSend(s, data, size, wait); }
size_t xMessageBufferReceive(void *s, void *data, size_t most, ticks wait) { return xStreamBufferReceive(s, data, most, wait); }
size_t xMessageBufferSendFromISR(void *s, void *data, size_t size, base *woken) { return xStreamBufferSendFromISR(s, data, size, woken); }
size_t xMessageBufferReceiveFromISR(void *s, void *data, size_t most, base *woken) { return xStreamBufferReceiveFromISR(s, data, most, woken); }
