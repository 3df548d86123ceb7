<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/riffle/kernels">
    <file>emit.cl</file>
    <file>keys.cl</file>
    <file>metric-cosine.cl</file>
    <file>metric-dot.cl</file>
    <file>metric-hamming.cl</file>
    <file>metric-l2.cl</file>
    <file>metric-tanimoto.cl</file>
    <file>pattern.cl</file>
    <file>record.cl</file>
    <file>rescore.cl</file>
    <file>rows.cl</file>
    <file>scatter.cl</file>
    <file>type-bits.cl</file>
    <file>type-numbers.cl</file>
    <file>variant-cpu-bits.cl</file>
    <file>variant-cpu-filter.cl</file>
    <file>variant-cpu-rows.cl</file>
    <file>variant-portable.cl</file>
    <file>variant-tensor-exact.cl</file>
    <file>variant-tensor-rough.cl</file>
    <file>warp.cl</file>
  </gresource>
</gresources>
