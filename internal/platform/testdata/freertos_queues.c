#include "freertos.h"
static void *queue, *tokens;

static void consumer(void *unused)
{
    short item;
    xSemaphoreTake(tokens, FOREVER);
    assert(!xSemaphoreTake(tokens, 0));
    xSemaphoreTake(tokens, FOREVER);
    assert(uxQueueMessagesWaiting(queue) == 2);
    assert(xQueuePeek(queue, &item, 0) && item == 200);
    assert(xQueueReceive(queue, &item, 0) && item == 200);
    assert(xQueueReceive(queue, &item, 0) && item == 300);
    assert(xQueueReceive(queue, &item, 5)); /* want assertion */
    assert(item == 300); /* want assertion */
}

static void producer(void *unused)
{
    short items[] = {300, 200, 400};
    assert(xQueueSend(queue, &items[0], 0) && xQueueSendToFront(queue, &items[1], 0));
    assert(!xQueueSend(queue, &items[2], 0));
    xSemaphoreGive(tokens);
    xQueueSend(queue, &items[2], FOREVER);
}

int main(void)
{
    queue = xQueueCreate(2, sizeof(short));
    tokens = xSemaphoreCreateCounting(5, 1);
    TASK(consumer, 2, 0);
    TASK(producer, 1, 0);
    vTaskStartScheduler();
}
