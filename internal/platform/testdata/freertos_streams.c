#include "freertos.h"
void *xStreamBufferCreate(), *xMessageBufferCreate();
static void *stream, *messages;

static void reader(void *unused)
{
    char text[4];
    assert(xStreamBufferReceive(stream, text, 4, FOREVER) == 3 && text[2] == 'c');
    assert(xMessageBufferReceive(messages, text, 1, FOREVER) == 0);
    assert(xMessageBufferReceive(messages, text, 4, 0) == 2 && text[0] == 'x');
    HIT(1);
}

static void writer(void *unused)
{
    xStreamBufferSend(stream, "a", 1, 0);
    assert(xStreamBufferSend(stream, "bcd", 3, 0) == 2);
    assert(xMessageBufferSend(messages, "long", 4, 0) == 0);
    xMessageBufferSend(messages, "xy", 2, 0);
    assert(!hits[1]); /* want assertion */
}

int main(void)
{
    stream = xStreamBufferCreate(3, 2);
    messages = xMessageBufferCreate(7);
    TASK(reader, 2, 0);
    TASK(writer, 1, 0);
    vTaskStartScheduler();
}
