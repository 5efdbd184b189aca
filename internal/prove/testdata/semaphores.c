//! rtos = "pthreads"
//= data-race: a synchronisation always comes between the accesses to item
#include <pthread.h>
#include <semaphore.h>
sem_t empty, full;
int item;

void *produce(void *unused) {
	for (;;) {
		sem_wait(&empty);
		item = 1;
		sem_post(&full);
	}
}

int main(void) {
	pthread_t producer;
	sem_init(&empty, 0, EITHER(1, 2));
	pthread_create(&producer, 0, produce, 0);
	for (;;) {
		sem_wait(&full);
		volatile int copy = item;
		sem_post(&empty);
	}
}
