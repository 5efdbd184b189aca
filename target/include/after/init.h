/* Read after Zephyr's init.h. A function that the kernel calls at start-up becomes a constructor. */
#if defined ZEPHYR_INCLUDE_INIT_H_ && defined SYS_INIT
#define __RANK_EARLY 10000
#define __RANK_PRE_KERNEL_1 20000
#define __RANK_PRE_KERNEL_2 30000
#define __RANK_POST_KERNEL 40000
#define __RANK_APPLICATION 50000
#undef SYS_INIT
#define SYS_INIT(code, level, priority) \
    __attribute__((constructor(__RANK_##level + (priority)))) static void __start_##code(void) { ((int (*)(void *))code)(0); } \
    struct init_entry
#endif
