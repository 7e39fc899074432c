/* The Game of Life on a seeded board. It prints how many cells live in the end, and where. */
#include <stdio.h>
#include <string.h>

enum { side = 250, generations = 300 };

/* With a border of dead cells. */
static unsigned char board[side + 2][side + 2], next[side + 2][side + 2];

static void step(int size) {
    for (int y = 1; y <= size; ++y) {
        for (int x = 1; x <= size; ++x) {
            const unsigned char around = board[y - 1][x - 1] + board[y - 1][x] + board[y - 1][x + 1] + board[y][x - 1] +
                                         board[y][x + 1] + board[y + 1][x - 1] + board[y + 1][x] + board[y + 1][x + 1];
            next[y][x] = (around | board[y][x]) == 3;
        }
    }
    memcpy(board, next, sizeof board);
}

int main(void) {
    unsigned state = 1;
    for (int y = 1; y <= side; ++y) {
        for (int x = 1; x <= side; ++x) {
            state = state * 1664525U + 1013904223U;
            board[y][x] = state >> 30 == 0;
        }
    }
    for (int generation = 0; generation < generations; ++generation) {
        step(side);
    }
    unsigned alive = 0, digest = 0;
    for (int y = 1; y <= side; ++y) {
        for (int x = 1; x <= side; ++x) {
            alive += board[y][x];
            digest = digest * 31U + board[y][x];
        }
    }
    printf("%u alive, digest %08x\n", alive, digest);
    return 0;
}
