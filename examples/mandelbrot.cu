// Draws the Mandelbrot set in text: one thread for each character.
#include <cstdio>

constexpr int WIDTH = 72, HEIGHT = 21, STEPS = 40;

__global__ void draw(char* picture, float left, float top, float pitch) {
    int column = threadIdx.x, row = blockIdx.x, step = 0;
    float real = left + column * pitch, imaginary = top - row * pitch * 2.5f, x = 0, y = 0;
    for (; step < STEPS && x * x + y * y <= 4; step++) {
        float next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
    }
    picture[row * WIDTH + column] = step == STEPS ? '#' : step > 9 ? '+' : step > 4 ? '.' : ' ';
}

int main() {
    char *on_device, picture[HEIGHT][WIDTH];
    cudaMalloc(&on_device, sizeof picture);
    draw<<<HEIGHT, WIDTH>>>(on_device, -2.125f, 1.07421875f, 0.04296875f);
    if (cudaError_t error = cudaMemcpy(picture, on_device, sizeof picture, cudaMemcpyDeviceToHost)) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        return 1;
    }
    for (auto& row : picture) printf("%.*s\n", WIDTH, row);
    cudaFree(on_device);
}
