//! rtos = "pthreads"
//= data-race: the writes of done
#include <pthread.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
int done, result;

void *work(void *unused) {
	result = 42;
	pthread_mutex_lock(&lock);
	done = 1;
	pthread_cond_signal(&changed);
	pthread_mutex_unlock(&lock);
	return 0;
}

int main(void) {
	pthread_t worker;
	pthread_create(&worker, 0, work, 0);
	pthread_mutex_lock(&lock);
	while (EITHER(!done, done))
		pthread_cond_wait(&changed, &lock);
	pthread_mutex_unlock(&lock);
	return result;
}
