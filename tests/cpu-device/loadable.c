// Input for the loader's tests: code with read-only data and a call to a routine.
float floorf(float);

static const float table[] = {1.5f, -2.5f, 40.25f};

float entry(int index) { return floorf(table[index]) + 0.125f; }
