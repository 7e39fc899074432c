/* A BLAS for emulated processors, with no say over threads. It has only the product that kernels ask for. */
void cblas_sgemm(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha, const float* a, int lda,
                 const float* b, int ldb, float beta, float* c, int ldc) {
    if (order != 101 || transpose_a != 111 || transpose_b != 111 || alpha != 1 || beta != 0 || lda < k || ldb < n ||
        ldc < n) {
        __builtin_trap();
    }
    for (int row = 0; row < m; ++row) {
        for (int column = 0; column < n; ++column) {
            double sum = 0;
            for (int term = 0; term < k; ++term) {
                sum += (double)a[row * lda + term] * b[term * ldb + column];
            }
            c[row * ldc + column] = (float)sum;
        }
    }
}
