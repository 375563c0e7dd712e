#define EXPECT(condition) \
    if (!(condition)) printf("line %d fails in work-item %d\n", __LINE__, (int)get_global_id(0))
