// RUN: ptopy-opt %s -p pto-lower -t cpp --emit-line-directives > %t.mapped
// RUN: filecheck %s < %t.mapped
// RUN: ptopy-opt %s -p pto-lower -t cpp > %t.plain
// RUN: grep -v "^#line " %t.mapped | diff - %t.plain

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>

func.func @f(%in: !w, %x: !t, %y: !t) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  pto.tload ins(%in : !w) outs(%x : !t) loc("step"("dir/a \"b\"\\c\0A.py":70:1))
  pto.texp ins(%x : !t) outs(%y : !t) loc("only a name")
  return loc("no_line.py":0:0)
}

// CHECK: #line 9 "{{.*}}line_directives_name_the_source.mlir"
// CHECK-NEXT: void f(
// CHECK: #line 70 "dir/a \042b\042\134c\n.py"
// CHECK-NEXT: TLOAD(
// CHECK-NEXT: #line 70 "dir/
// CHECK-NEXT: set_flag(
// CHECK-NEXT: #line 11 "{{.*}}.mlir"
// CHECK-NEXT: wait_flag(
// CHECK-NEXT: #line 11 "{{.*}}.mlir"
// CHECK-NEXT: TEXP(
// The line after 11 needs no directive.
// CHECK-NEXT: pipe_barrier(PIPE_ALL);
