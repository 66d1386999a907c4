// The syntax of specifications; docs/reference/language.md defines the semantics.
//
// Nearly every decision needs one token of lookahead, and the rest need two, because ANTLR builds its prediction tables
// at run time and a short run does not amortise that cost. For the same reason an expression is a flat list of operands
// and operators here: compiler/syntax/parser/precedence.cpp applies precedence.
grammar Protocol;

// Contextual keywords. The lexer yields a NAME for each of them, and `@` for EVENT_ATOM. The parser reclassifies that
// token where the keyword can occur: see compiler/syntax/parser/contextual_keywords.cpp.
// PRIME is a `'` directly after an operand.
tokens {
    TEMPORAL, FAIRNESS, CONSTRAINT, NONDETERMINISTIC, CONFIGURATION, EXPECT, TIMER, START, STOP, RETURN, DELAY,
    ALWAYS, EVENTUALLY, UNTIL, LEADSTO, WITHIN, EVENT_ATOM, PRIME
}

file : (declaration | ';')* EOF ;

declaration
    : header | importDecl | constDecl | assertion | typeDecl | enumDecl | recordDecl | funDecl
    | messageDecl | eventDecl | faultDecl | channelDecl | entityDecl | serviceDecl | property
    | templateDecl | mediumDecl | useDecl | temporalDecl | fairnessDecl | constraintDecl | configurationDecl
    ;

header      : 'protocol' name ;
importDecl  : 'import' (name ('.' name)* | STRING) ;
constDecl   : 'const' name annotation? initializer ;
assertion   : 'assert' expr (',' STRING)? ;
typeDecl    : 'type' name '=' (symmetricType | type) ;
enumDecl    : 'enum' name '{' variants '}' ;
recordDecl  : 'record' name '{' field (',' field)* '}' ;
funDecl     : 'fun' name parameters annotation initializer ;
messageDecl : 'message' signature (',' signature)* ;
eventDecl   : 'event' signature (',' signature)* ;
faultDecl   : 'fault' name ('limit' expr)? ;
channelDecl : 'channel' names ('->' | '<->') qualifiedName ':' names ('with' option (',' option)*)? ;
entityDecl  : 'entity' name ('[' familyIndex (',' familyIndex)* ']')? body ;
serviceDecl : NONDETERMINISTIC? 'service' name body ;
property    : ('invariant' | 'reachable' | 'progress') name binders? ':' expr ;

temporalDecl   : TEMPORAL name binders? ':' expr ;
fairnessDecl   : FAIRNESS fairnessLevel ('for' names)? ;
fairnessLevel  : 'none' | NAME ;
constraintDecl : CONSTRAINT name ':' expr ;

configurationDecl : CONFIGURATION name '{' (setting (',' setting)*)? '}' expectation? ;
setting           : name initializer ;
expectation       : EXPECT name STRING? ;

templateDecl       : 'template' name templateParameters templateBody ;
mediumDecl         : 'medium' mediumName templateParameters? '=' option (',' option)* ;
useDecl            : 'use' name ('=' name)? templateArguments ;
templateParameters : '(' (templateParameter (',' templateParameter)*)? ')' ;
templateParameter  : ('const' | 'type' | 'fun' | 'entity' | 'message' | 'event' | 'fault') name ;
templateArguments  : '(' (type (',' type)*)? ')' ;
templateBody       : '{' (declaration | ';')* '}' ;
mediumName         : NAME ;

names       : qualifiedName (',' qualifiedName)* ;
variants    : variant (',' variant)* ;
variant     : name parameters? ;
familyIndex : type (':' type)? ;
signature   : name parameters? ;
parameters  : '(' (field (',' field)*)? ')' ;
field       : name annotation ;
annotation  : ':' type ;
initializer : '=' expr ;
option
    : 'capacity' expr | 'dropping' | 'unordered' | 'pool' | 'shared' | 'lossy' | 'corrupting' | 'duplicating'
    | DELAY expr | mediumName templateArguments?
    ;

type          : (arrayType | setType | seqType | intType | bound) '?'? ;
arrayType     : 'array' '<' type ',' type '>' ;
setType       : 'set' '<' type '>' ;
seqType       : 'seq' '<' type ',' bound '>' ;
intType       : 'int' ;
symmetricType : 'symmetric' expr ;

body       : '{' (member | ';')* '}' ;
member     : varDecl | timerDecl | actionDecl | stateDecl | statesDecl ;
varDecl    : 'var' name annotation initializer? initialChoice? ;
timerDecl  : TIMER timer (',' timer)* ;
actionDecl : 'action' name parameters block ;
stateDecl  : ('state' stateName | 'final' 'state' stateName guard?) clauses? ;
statesDecl : 'states' (stateNames | '*' ('except' stateNames)?) clauses ;
stateNames : stateName (',' stateName)* ;
stateName  : name | INTEGER ;

initialChoice : 'in' domain ;
timer         : name ('[' type ']')? initializer? ;
timerRef      : name ('[' expr (',' expr)* ']')? ;

clauses      : '{' (clause | ';')* '}' ;
clause       : transition | elseTransition | ignoreOrDeferClause ;
transition   : (binders ':')? 'may'? trigger guard? (target block? | block) ;
elseTransition      : 'else' ((binders ':')? 'may'? trigger)? guard? (target block? | block) ;
ignoreOrDeferClause : ('ignore' | 'final'? 'defer') (names | '*') ;
binders      : 'for' binder (',' binder)* ;
binder       : name (',' name)* 'in' domain ;
domain       : (arrayType | setType | seqType | expr) '?'? ;
guard        : 'when' expr ;
target       : '->' stateName ;
trigger      : send | interact | receive | tau | timeout | faultTrigger ;
send         : '!' qualifiedName arguments? receiver? ;
receiver     : 'to' qualifiedName ('[' (expr (',' expr)* | '*') ']')? ;
receive      : '?' qualifiedName arguments? sender? ;
sender       : 'from' qualifiedName ('[' expr (',' expr)* ']')? ;
interact     : '@' qualifiedName arguments? ;
tau          : 'tau' ;
timeout      : 'timeout' ('late' INTEGER? | timerRef)? ;
faultTrigger : 'fault' name ;

block : '{' (statement | ';')* '}' ;
statement
    : assignmentOrCall | letStatement | send | interact | flushStatement | gotoStatement | cutStatement | assertion
    | ifStatement | forStatement | startStatement | stopStatement | returnStatement
    ;
assignmentOrCall : name (arguments | selector* ('=' | '+=' | '-=') expr) ;
letStatement     : 'let' name initializer ;
flushStatement   : 'flush' qualifiedName ('[' expr (',' expr)* ']')? ;
gotoStatement    : 'goto' stateName ;
cutStatement     : 'cut' ;
ifStatement      : 'if' expr block ('else' (ifStatement | block))? ;
forStatement     : 'for' binder block ;
startStatement   : START timerRef arguments ;
stopStatement    : STOP timerRef ;
returnStatement  : RETURN ;

expr : prefix* operand ((arithmetic | relation) prefix* operand)* ;
// An expression without comparisons, so that `>` can close a type argument list.
bound : prefix* operand (arithmetic prefix* operand)* ;
arithmetic : '+' | '-' | '*' | '/' | '%' | '&' | '..' ;
// `>=` is two tokens so that `var s: set<Id>= {}` parses.
relation
    : '==' | '!=' | '<' | '<=' | '>' '='? | 'in' | 'is' | 'and' | 'or' | 'implies' | UNTIL | LEADSTO | WITHIN
    ;
prefix
    : 'not' | '-' | ALWAYS | EVENTUALLY
    | ('forall' | 'exists') binder (',' binder)* ':'
    | 'if' expr 'then' expr 'else'
    | 'let' name initializer ':'
    ;
operand       : (name | INTEGER | word | parenthesized | setLiteral | listLiteral) (selector | arguments)* | eventAtom ;
eventAtom     : EVENT_ATOM qualifiedName arguments? ;
word          : 'true' | 'false' | 'none' | 'self' | 'bool' ;
parenthesized : '(' expr ')' ;
setLiteral    : '{' (expr (':' expr | binders guard? | (',' expr)*))? '}' ;
listLiteral   : '[' (expr (':' expr | (',' expr)*))? ']' ;
selector      : '[' expr (',' expr)* ']' | '.' name | PRIME ;
arguments     : '(' (argument (',' argument)*)? ')' ;
argument      : expr (':' expr)? ;

qualifiedName : name ('.' name)* ;
name
    : NAME | 'array' | 'capacity' | 'corrupting' | 'dropping' | 'duplicating' | 'except' | 'from' | 'late' | 'limit'
    | 'lossy' | 'medium' | 'pool' | 'seq' | 'set' | 'shared' | 'symmetric' | 'template' | 'to' | 'unordered' | 'use'
    | 'with'
    ;

// The lexer reads only ASCII: compiler/syntax/lexer/lexer.cpp replaces each byte of a non-ASCII letter with `Z`, and
// each byte of any other non-ASCII character with DEL. Positions are thus byte offsets, and no Unicode tables are built
// at start-up.
NAME    : [A-Za-z_] [A-Za-z0-9_]* ;
INTEGER : [0-9]+ ;
STRING  : '"' ('\\' ~[\r\n] | ~["\\\r\n])* '"' ;
COMMENT : ('//' ~[\r\n]* | '/*' (~'*' | '*'+ ~[*/])* '*'+ '/') -> channel(HIDDEN) ;
SPACE   : [ \t\r\n\f]+ -> skip ;

// Error tokens, which are reported and replaced before parsing.
OPEN_STRING  : '"' ('\\' ~[\r\n] | ~["\\\r\n])* ;
OPEN_COMMENT : '/*' (~'*' | '*'+ ~[*/])* '*'* EOF ;
INVALID      : '&&' | '||' | ':=' | '=>' | '/\\' | . ;
