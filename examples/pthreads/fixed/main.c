/* Two threads move money between two accounts, and lock both while they do. */
#include <pthread.h>
#include <stddef.h>

static pthread_mutex_t savings_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t current_lock = PTHREAD_MUTEX_INITIALIZER;
static int savings = 100, current = 100;

static void *save(void *unused)
{
    pthread_mutex_lock(&current_lock);
    pthread_mutex_lock(&savings_lock);
    current -= 10;
    savings += 10;
    pthread_mutex_unlock(&savings_lock);
    pthread_mutex_unlock(&current_lock);
    return NULL;
}

static void *spend(void *unused)
{
    pthread_mutex_lock(&current_lock);
    pthread_mutex_lock(&savings_lock);
    savings -= 30;
    current += 30;
    pthread_mutex_unlock(&savings_lock);
    pthread_mutex_unlock(&current_lock);
    return NULL;
}

int main(void)
{
    pthread_t saver, spender;
    pthread_create(&saver, NULL, save, NULL);
    pthread_create(&spender, NULL, spend, NULL);
    pthread_join(saver, NULL);
    pthread_join(spender, NULL);
    return savings + current != 200;
}
