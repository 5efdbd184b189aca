/* Two tasks keep the charge of a battery. The more urgent one may wake at any point. */
#include "../kernel.h"

static SemaphoreHandle_t guard;
static int32_t charge = 100;

static void charger_task(void *unused)
{
    for (;;) {
        xSemaphoreTake(guard, portMAX_DELAY);
        charge += 5;
        xSemaphoreGive(guard);
        vTaskDelay(10);
    }
}

static void motor_task(void *unused)
{
    for (;;) {
        xSemaphoreTake(guard, portMAX_DELAY);
        charge -= 2;
        xSemaphoreGive(guard);
        vTaskDelay(50);
    }
}

int main(void)
{
    guard = xSemaphoreCreateMutex();
    xTaskCreate(charger_task, "charger", 128, NULL, 2, NULL);
    xTaskCreate(motor_task, "motor", 128, NULL, 1, NULL);
    vTaskStartScheduler();
}
