#include "freertos.h"
static void *mutex, *recursive, *go;

static void high(void *unused)
{
    xSemaphoreTake(go, FOREVER);
    xSemaphoreTake(mutex, FOREVER);
    HIT(1);
    xSemaphoreGive(mutex);
    assert(!xSemaphoreGive(mutex));
}

static void middle(void *unused) { vTaskDelay(1); HIT(2); }

static void low(void *unused)
{
    xSemaphoreTakeRecursive(recursive, FOREVER);
    xSemaphoreTakeRecursive(recursive, FOREVER);
    xSemaphoreTake(mutex, FOREVER);
    PROBE(2); /* want assertion */
    xSemaphoreGive(go);
    PROBE(1);
    PROBE(2);
    xSemaphoreGive(mutex);
    assert(hits[1]); /* want assertion, since it keeps the priority while it holds another */
    PROBE(2);
    xSemaphoreGiveRecursive(recursive);
    xSemaphoreGiveRecursive(recursive);
    PROBE(2); /* want assertion */
}

int main(void)
{
    mutex = xSemaphoreCreateMutex();
    recursive = xSemaphoreCreateRecursiveMutex();
    go = xSemaphoreCreateCounting(1, 0);
    TASK(low, 1, 0);
    TASK(middle, 2, 0);
    TASK(high, 3, 0);
    vTaskStartScheduler();
}
