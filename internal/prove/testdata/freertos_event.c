//! rtos = "freertos"
//= access-order: never accesses reading
long xTaskCreate(void (*)(void *), const char *, unsigned, void *, unsigned long, void **);
void vTaskStartScheduler(void), vTaskDelete(void *), *xSemaphoreCreateBinary(void);
long xSemaphoreTake(void *, unsigned long), xSemaphoreGive(void *);
void *measured;
volatile int reading, sum;

void measure(void *unused) {
	EITHER(reading = 1; xSemaphoreGive(measured);, xSemaphoreGive(measured); reading = 1;)
	vTaskDelete(0);
}

void use(void *unused) {
	xSemaphoreTake(measured, 0xFFFFFFFF);
	sum = reading * reading;
	vTaskDelete(0);
}

int main(void) {
	measured = xSemaphoreCreateBinary();
	xTaskCreate(measure, "measure", 128, 0, 1, 0);
	xTaskCreate(use, "use", 128, 0, 1, 0);
	vTaskStartScheduler();
}
