<?xml version="1.0"?>
<valgrindoutput>
<protocoltool>helgrind</protocoltool>
<error>
  <unique>0x1</unique>
  <kind>Race</kind>
  <xwhat><text>Possible data race during read of size 4 at 0x10C02C by thread #1</text><hthreadid>1</hthreadid></xwhat>
  <stack>
    <frame><obj>/usr/libexec/valgrind/vgpreload_helgrind.so</obj><fn>memcpy</fn></frame>
    <frame><fn>main</fn><dir>/src</dir><file>app.c</file><line>20</line></frame>
  </stack>
  <xauxwhat><text>This conflicts with a previous write of size 4 by thread #2</text></xauxwhat>
  <stack><frame><fn>worker</fn><dir>/src</dir><file>app.c</file><line>12</line></frame></stack>
  <auxwhat>Address 0x10c02c is 0 bytes inside data symbol "hits"</auxwhat>
</error>
<error>
  <unique>0x2</unique>
  <kind>Race</kind>
  <xwhat><text>Possible data race during write of size 8 at 0x4A3F040 by thread #2</text></xwhat>
  <stack><frame><dir>/src</dir><file>app.c</file><line>14</line></frame></stack>
  <auxwhat>Address 0x4a3f040 is 0 bytes inside a block of size 16 alloc'd</auxwhat>
  <stack><frame><dir>/src</dir><file>app.c</file><line>28</line></frame></stack>
</error>
</valgrindoutput>
