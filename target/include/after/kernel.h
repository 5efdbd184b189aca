/* Read after Zephyr's kernel.h. What it defines at build time is made by a constructor instead. */
#if defined ZEPHYR_INCLUDE_KERNEL_H_ && defined K_THREAD_DEFINE
#define __DEFINE_BY(call, rank, type, name) \
    struct type name;                       \
    __attribute__((constructor(rank))) static void __define_##name(void) { call; } \
    extern struct type name

#undef K_THREAD_DEFINE
#undef K_KERNEL_THREAD_DEFINE
#define K_THREAD_DEFINE(name, size, code, first, second, third, priority, options, wait)                      \
    __DEFINE_BY(k_thread_create(&_k_thread_obj_##name, 0, size, (k_thread_entry_t)(code), (void *)(first),    \
                                (void *)(second), (void *)(third), priority, options, Z_TIMEOUT_TICKS(wait)), \
                90000, k_thread, _k_thread_obj_##name);                                                       \
    const k_tid_t name = &_k_thread_obj_##name
#define K_KERNEL_THREAD_DEFINE K_THREAD_DEFINE

#undef K_MUTEX_DEFINE
#undef K_SEM_DEFINE
#undef K_CONDVAR_DEFINE
#undef K_MSGQ_DEFINE
#undef K_QUEUE_DEFINE
#undef K_FIFO_DEFINE
#undef K_LIFO_DEFINE
#undef K_EVENT_DEFINE
#undef K_MEM_SLAB_DEFINE
#undef K_MEM_SLAB_DEFINE_STATIC
#undef K_TIMER_DEFINE
#undef K_WORK_DEFINE
#undef K_WORK_DELAYABLE_DEFINE
#define K_MUTEX_DEFINE(name) __DEFINE_BY(k_mutex_init(&name), 2, k_mutex, name)
#define K_SEM_DEFINE(name, count, most) __DEFINE_BY(k_sem_init(&name, count, most), 2, k_sem, name)
#define K_CONDVAR_DEFINE(name) __DEFINE_BY(k_condvar_init(&name), 2, k_condvar, name)
#define K_MSGQ_DEFINE(name, size, length, align) __DEFINE_BY(k_msgq_init(&name, 0, size, length), 2, k_msgq, name)
#define K_QUEUE_DEFINE(name) __DEFINE_BY(k_queue_init(&name), 2, k_queue, name)
#define K_FIFO_DEFINE(name) __DEFINE_BY(k_queue_init(&name._queue), 2, k_fifo, name)
#define K_LIFO_DEFINE(name) __DEFINE_BY(k_queue_init(&name._queue), 2, k_lifo, name)
#define K_EVENT_DEFINE(name) __DEFINE_BY(k_event_init(&name), 2, k_event, name);
#define K_MEM_SLAB_DEFINE(name, size, blocks, align) __DEFINE_BY(k_mem_slab_init(&name, 0, size, blocks), 2, k_mem_slab, name)
#define K_MEM_SLAB_DEFINE_STATIC static K_MEM_SLAB_DEFINE
#define K_TIMER_DEFINE(name, expired, stopped) __DEFINE_BY(k_timer_init(&name, expired, stopped), 2, k_timer, name)
#define K_WORK_DEFINE(name, code) __DEFINE_BY(k_work_init(&name, code), 2, k_work, name)
#define K_WORK_DELAYABLE_DEFINE(name, code) __DEFINE_BY(k_work_init_delayable(&name, code), 2, k_work_delayable, name)

/* Time is not modelled, so a millisecond may as well be a tick, and a constant stays one. */
#undef Z_TIMEOUT_MS
#define Z_TIMEOUT_MS(time) Z_TIMEOUT_TICKS((time) > 0 ? (time) : 0)
#endif
