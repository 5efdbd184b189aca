//! target = "cortex-m3"
#include "freertos.h"

char *pcTaskGetName(void *);
void *xTaskGetHandle(const char *);
static void *first, *second;

static void task(void *unused)
{
    assert(xTaskGetHandle(pcTaskGetName(0)) == first);
    assert(xTaskGetHandle("ab") == first && xTaskGetHandle("abc") == second && !xTaskGetHandle("a"));
    assert(pcTaskGetName(second)[2] == 'c');
    REACHED(); /* want assertion */
}

static void other(void *unused) {}

int main(void)
{
    xTaskCreate(task, "ab", 64, 0, 2, &first);
    xTaskCreate(other, "abc", 64, 0, 1, &second);
    vTaskStartScheduler();
}
