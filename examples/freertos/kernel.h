/* The few declarations of FreeRTOS that the example uses, so that it runs without the kernel.
   A real project includes FreeRTOS.h, task.h and semphr.h. */
#include <stddef.h>
#include <stdint.h>

#define portMAX_DELAY 0xFFFFFFFFu
typedef void *SemaphoreHandle_t;

long xTaskCreate(void (*code)(void *), const char *name, uint16_t stack, void *argument,
                 unsigned long priority, void **handle);
void vTaskStartScheduler(void);
void vTaskDelay(uint32_t ticks);
SemaphoreHandle_t xSemaphoreCreateMutex(void);
long xSemaphoreTake(SemaphoreHandle_t mutex, uint32_t ticks);
long xSemaphoreGive(SemaphoreHandle_t mutex);
