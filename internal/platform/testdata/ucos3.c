//! target = "cortex-m3"
#include "probe.h"
typedef enum { OS_ERR_NONE, OS_ERR_MUTEX_OWNER = 22402, OS_ERR_PEND_WOULD_BLOCK = 25008 } OS_ERR;
void OSTaskCreate(void *, char *, void *, void *, char, void *, int, int, int, int, void *, int, OS_ERR *), *OSTaskQPend();
static long first, second, third, mutex;

static void urgent(void *unused)
{
    OS_ERR error;
    unsigned short size;
    assert(OSTaskQPend(0, 0, &size, 0, &error) == &mutex && size == 3);
    OSMutexPend(&mutex, 0, 0x8000, 0, &error);
    assert(error == OS_ERR_PEND_WOULD_BLOCK);
    OSTaskSemPend(0, 0, 0, &error);
    HIT(1);
}

static void peer(void *unused) { OS_ERR error; OSTimeDly(1, 0, &error); HIT(2); }

static void worker(void *unused)
{
    OS_ERR error;
    OSMutexPend(&mutex, 0, 0, 0, &error);
    OSMutexPend(&mutex, 0, 0, 0, &error);
    assert(error == OS_ERR_MUTEX_OWNER);
    PROBE(2); /* there is no round robin */
    OSTaskQPost(&first, &mutex, 3, 0, &error);
    OSTaskSuspend(&first, &error);
    OSTaskSuspend(&first, &error);
    OSTaskSemPost(&first, 0, &error);
    OSTaskResume(&first, &error);
    assert(!hits[1]);
    OSTaskResume(&first, &error);
    assert(!hits[1]); /* want assertion */
}

int main(void)
{
    OS_ERR error;
    OSMutexCreate(&mutex, "", &error);
    OSTaskCreate(&first, "", urgent, 0, 3, 0, 0, 0, 2, 0, 0, 0, &error);
    OSTaskCreate(&second, "", worker, 0, 8, 0, 0, 0, 0, 0, 0, 0, &error);
    OSTaskCreate(&third, "", peer, 0, 8, 0, 0, 0, 0, 0, 0, 0, &error);
    OSStart(&error);
}
