// The sender goes on writing to a block that it has given away.
//! target = "cortex-m3"
//= confirmed order F W
void *pvPortMalloc(unsigned), vPortFree(void *), *xQueueCreate(unsigned, unsigned);
long xQueueSend(void *, const void *, unsigned), xQueueReceive(void *, void *, unsigned);
long xTaskCreate(void (*)(void *), const char *, unsigned short, void *, unsigned, void **);
void vTaskStartScheduler(void), vTaskDelay(unsigned);
static void *queue;

static void sender(void *arg) {
    for (;;) {
        int *block = pvPortMalloc(sizeof *block);
        xQueueSend(queue, &block, -1);
        *block = 1; //@ W
        vTaskDelay(1);
    }
}

static void receiver(void *arg) {
    for (;;) {
        int *block;
        xQueueReceive(queue, &block, -1);
        vPortFree(block); //@ F
    }
}

int main(void) {
    queue = xQueueCreate(2, sizeof(int *));
    xTaskCreate(sender, "sender", 128, 0, 1, 0);
    xTaskCreate(receiver, "receiver", 128, 0, 2, 0);
    vTaskStartScheduler();
}
