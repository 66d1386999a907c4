if exists('b:current_syntax')
  finish
endif

syntax keyword protoreachDeclaration protocol import const type enum record fun message event fault channel entity
syntax keyword protoreachDeclaration service invariant reachable progress var action final state states let
syntax keyword protoreachControl when for may ignore defer tau timeout goto cut flush assert if then else
syntax keyword protoreachOperator in is and or not implies forall exists
syntax keyword protoreachConstant true false none self
syntax keyword protoreachType bool int

" Contextual keywords, which are names in any other position.
syntax match protoreachDeclaration /\<\%(template\|medium\|use\)\ze\s\+\K\k*\s*[(=]/
syntax match protoreachType /\<\%(array\|set\|seq\)\ze\s*<[^=]/
syntax match protoreachType /\%(\<type\s\+\k\+\s*=\s*\)\@80<=symmetric\>/
syntax match protoreachControl /\<\%(to\|from\)\ze\s\+\%(\%(when\|and\|or\|in\|is\|implies\|then\|else\)\>\)\@!\K/
syntax match protoreachControl /\%(\<timeout\s\+\)\@40<=late\>\|\%(\<fault\s\+\k\+\s\+\)\@80<=limit\>/
syntax match protoreachControl /\%(\*\s*\)\@40<=except\>/
syntax match protoreachControl /\<with\>\ze\s\+\%(\%(when\|and\|or\|in\|is\|implies\|then\|else\)\>\)\@!\K/
syntax match protoreachOption /\%(\<\%(with\|medium\)\s.*\)\@200<=\<\%(capacity\|dropping\|unordered\|pool\|shared\|lossy\|corrupting\|duplicating\|delay\)\>/
syntax match protoreachDeclaration /\<\%(temporal\|constraint\)\ze\s\+\K\k*\s*\%(:\|for\>\)/
syntax match protoreachDeclaration /\<configuration\ze\s\+\K\k*\s*{\|\<nondeterministic\ze\s\+service\>/
syntax match protoreachDeclaration /\%(^\s*\|[{;]\s*\|\s\s\)\@40<=timer\ze\s\+\K/
syntax match protoreachDeclaration /\<fairness\ze\s\+\%(none\|weak\|strong\)\>/
syntax match protoreachOption /\%(\<fairness\s\+\)\@40<=\%(weak\|strong\)\>/
syntax match protoreachControl /\<expect\s\+\%(verified\|violated\|incomplete\)\>/
syntax match protoreachControl /\%(^\s*\|[{};]\s*\|\s\s\)\@40<=\%(\%(start\|stop\)\ze\s\+\K\|return\>\%(\s*\%([-+]\?=\|[(.[]\)\)\@!\)/
syntax match protoreachOperator /\%(\<temporal\s\_[^{}]*\)\@300<=\%(\.\)\@1<!\<\%(always\|eventually\|until\|leadsto\|within\)\>/

syntax match protoreachNumber /\<\d\+\>/
syntax match protoreachArrow /<\?->/
syntax match protoreachSend /!\K\k*\%(\.\K\k*\)*/
syntax match protoreachReceive /?\K\k*\%(\.\K\k*\)*/
syntax match protoreachEvent /@\K\k*\%(\.\K\k*\)*/
syntax region protoreachString start=/"/ skip=/\\./ end=/"\|$/
syntax keyword protoreachTodo TODO FIXME contained
syntax match protoreachDirective "\%(//\s*\)\@40<=allow([^)]*)" contained
syntax match protoreachComment "//.*" contains=protoreachDirective,protoreachTodo,@Spell
syntax match protoreachDocumentation "///.*" contains=protoreachTodo,@Spell
syntax region protoreachComment start="/\*" end="\*/" contains=protoreachTodo,@Spell
syntax sync ccomment protoreachComment minlines=100

highlight default link protoreachDeclaration Keyword
highlight default link protoreachControl Conditional
highlight default link protoreachOperator Operator
highlight default link protoreachArrow Operator
highlight default link protoreachConstant Constant
highlight default link protoreachType Type
highlight default link protoreachOption StorageClass
highlight default link protoreachNumber Number
highlight default link protoreachSend Function
highlight default link protoreachReceive Function
highlight default link protoreachEvent Special
highlight default link protoreachString String
highlight default link protoreachDirective PreProc
highlight default link protoreachTodo Todo
highlight default link protoreachComment Comment
highlight default link protoreachDocumentation SpecialComment

let b:current_syntax = 'protoreach'
