#include "probe.h"
#define FOREVER 0xFFFFFFFFu
void *osThreadNew(), *osMutexNew(), *osMessageQueueNew();
static const struct { const char *name; unsigned bits, rest[4], priority; } above = { .priority = 32 }, recursive = { .bits = 1 };
static void *thread, *mutex, *queue;

static void urgent(void *unused)
{
    int item;
    assert(osThreadFlagsWait(3, 1, FOREVER) == 3);
    assert(osMessageQueueGet(queue, &item, 0, 0) == 0 && item == 5);
    assert(osMutexAcquire(mutex, 0) == -3);
    osMutexAcquire(mutex, FOREVER);
    osDelay(1);
    HIT(1);
}

static void normal(void *unused)
{
    int item = 5;
    osMutexAcquire(mutex, FOREVER);
    osMutexAcquire(mutex, FOREVER);
    osThreadFlagsSet(thread, 1);
    osMessageQueuePut(queue, &item, 0, 0);
    osThreadFlagsSet(thread, 2);
    osMutexRelease(mutex);
    PROBE(1);
    osMutexRelease(mutex);
    int state = osKernelLock();
    PROBE(1);
    osKernelRestoreLock(state);
    PROBE(1); /* want assertion */
}

int main(void)
{
    osKernelInitialize();
    mutex = osMutexNew(&recursive);
    queue = osMessageQueueNew(2, sizeof(int), 0);
    osThreadNew(normal, 0, 0);
    thread = osThreadNew(urgent, 0, &above);
    osKernelStart();
}
