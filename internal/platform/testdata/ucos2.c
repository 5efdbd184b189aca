#include "probe.h"
void *OSMutexCreate(), *OSMboxCreate(), *OSMboxPend(), *OSSemCreate();
static void *mutex, *box, *tokens;

static void high(void *unused)
{
    unsigned char error;
    assert(OSMboxPend(box, 0, &error) == &tokens && !error);
    OSMutexPend(mutex, 0, &error);
    OSMutexPost(mutex);
    OSSemPend(tokens, 5, &error);
    assert(!error); /* want assertion */
}

static void highest(void *unused) { OSTimeDly(1); HIT(1); }

static void low(void *unused)
{
    unsigned char error;
    OSMutexPend(mutex, 0, &error);
    PROBE(1); /* want assertion */
    OSMboxPost(box, &tokens);
    PROBE(1); /* it runs at the ceiling */
    OSMutexPost(mutex);
    OS_ENTER_CRITICAL();
    OS_ENTER_CRITICAL();
    OS_EXIT_CRITICAL();
    PROBE(1);
    OS_EXIT_CRITICAL();
    PROBE(1); /* want assertion */
    OSTaskSuspend(4);
    PROBE(1);
}

int main(void)
{
    unsigned char error;
    mutex = OSMutexCreate(3, &error);
    box = OSMboxCreate(0);
    tokens = OSSemCreate(0);
    OSTaskCreate(highest, 0, 0, 4);
    OSTaskCreate(high, 0, 0, 5);
    OSTaskCreate(low, 0, 0, 6);
    OSStart();
}
