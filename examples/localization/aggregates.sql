SELECT min(dur), max(dur), sum(dur), count(*), avg(dur) FROM asg;
