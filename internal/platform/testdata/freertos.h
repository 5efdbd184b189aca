#include "cortex.h"

#define configMAX_SYSCALL_INTERRUPT_PRIORITY 0x5F /* of which the NVIC keeps 0x50 */
#define FOREVER 0xFFFFFFFFu
#define TASK(code, priority, handle) xTaskCreate(code, "", 64, 0, priority, handle)

void *xQueueCreate(), *xSemaphoreCreateMutex(), *xSemaphoreCreateRecursiveMutex(), *xSemaphoreCreateCounting();
void *xEventGroupCreate(), *xTimerCreate();
