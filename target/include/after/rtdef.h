/* Read after RT-Thread's rtdef.h. A function that the kernel calls at start-up becomes a constructor. */
#if defined RT_USING_COMPONENTS_INIT && defined INIT_APP_EXPORT
#define __START_WITH(code, rank) __attribute__((constructor(rank))) static void __start_##code(void) { code(); } struct rt_object
#undef INIT_BOARD_EXPORT
#undef INIT_PREV_EXPORT
#undef INIT_DEVICE_EXPORT
#undef INIT_COMPONENT_EXPORT
#undef INIT_ENV_EXPORT
#undef INIT_APP_EXPORT
#define INIT_BOARD_EXPORT(code) __START_WITH(code, 2)
#define INIT_PREV_EXPORT(code) __START_WITH(code, 4)
#define INIT_DEVICE_EXPORT(code) __START_WITH(code, 5)
#define INIT_COMPONENT_EXPORT(code) __START_WITH(code, 6)
#define INIT_ENV_EXPORT(code) __START_WITH(code, 7)
#define INIT_APP_EXPORT(code) __START_WITH(code, 8)
#endif
