export type Effect = 'read' | 'write' | 'destructive' | 'spend';
