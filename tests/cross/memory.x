/* Arm's MPS2 board with a Cortex-M4, as QEMU emulates it. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 4M
  RAM : ORIGIN = 0x21000000, LENGTH = 16M
}
