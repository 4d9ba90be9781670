// Usage: chk INPUT OUTPUT ANSWER. The answer file holds the least number of bins.
#include <cstdio>

constexpr int kMaxItems = 300;

static int reject(const char* reason) {
  std::puts(reason);
  return 1;
}

int main(int, char** argv) {
  std::FILE* input = std::fopen(argv[1], "r");
  std::FILE* output = std::fopen(argv[2], "r");
  std::FILE* answer = std::fopen(argv[3], "r");
  int n, capacity, best;
  if (std::fscanf(input, "%d %d", &n, &capacity) != 2 || std::fscanf(answer, "%d", &best) != 1) return 3;

  int load[kMaxItems + 1] = {}, used = 0;
  for (int item = 0; item < n; item++) {
    int size, bin;
    if (std::fscanf(input, "%d", &size) != 1) return 3;
    if (std::fscanf(output, "%9d", &bin) != 1 || bin < 1 || bin > n) return reject("expected a bin from 1 to n");
    if (load[bin] == 0) used++;
    load[bin] += size;
    if (load[bin] > capacity) return reject("a bin is overfull");
  }
  char extra;
  if (std::fscanf(output, " %c", &extra) == 1) return reject("extra output");
  std::printf("%d bins. Ratio: %.6f\n", used, static_cast<double>(best) / used);
}
