/* A 5 x 5 box blur. The output is smaller than the input by two pixels on each side. */
#define SIDE 5

/* The plain version, which every config is checked against. */
void blur_reference(float* out, const float* in, int width, int height) {
    const int stride = width + SIDE - 1;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            double sum = 0;
            for (int dy = 0; dy < SIDE; ++dy) {
                for (int dx = 0; dx < SIDE; ++dx) {
                    sum += in[(y + dy) * stride + x + dx];
                }
            }
            out[y * width + x] = (float)(sum / (SIDE * SIDE));
        }
    }
}

static float row_sum(const float* row) {
    return row[0] + row[1] + row[2] + row[3] + row[4];
}

/* Sums each row of a tile's input once, then sums those down the columns. */
static void blur_tile(float* out, const float* in, int width, int columns, int rows) {
    float sums[TILE_Y + SIDE - 1][TILE_X];
    for (int y = 0; y < rows + SIDE - 1; ++y) {
        const float* row = in + y * (width + SIDE - 1);
        UNROLL
        for (int x = 0; x < columns; ++x) {
            sums[y][x] = row_sum(row + x);
        }
    }
    for (int y = 0; y < rows; ++y) {
        UNROLL
        for (int x = 0; x < columns; ++x) {
            const float sum = sums[y][x] + sums[y + 1][x] + sums[y + 2][x] + sums[y + 3][x] + sums[y + 4][x];
            out[y * width + x] = sum * (1.0f / (SIDE * SIDE));
        }
    }
}

void blur(float* out, const float* in, int width, int height) {
    for (int y = 0; y < height; y += TILE_Y) {
        for (int x = 0; x < width; x += TILE_X) {
            const int columns = width - x < TILE_X ? width - x : TILE_X;
            const int rows = height - y < TILE_Y ? height - y : TILE_Y;
            blur_tile(out + y * width + x, in + y * (width + SIDE - 1) + x, width, columns, rows);
        }
    }
}
